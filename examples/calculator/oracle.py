"""Says whether a text is an expression, by rewriting it until one operand is left."""

import re
import sys

TOKEN = re.compile(r"(?P<n>[0-9]+(\.[0-9]+)?)|(?P<v>[a-z]+)|[-+*/^(),]|(?P<blank> +)|(?P<bad>.)", re.DOTALL)
OPERAND = r"-*[nv]"
SUM = rf"{OPERAND}([-+*/^]{OPERAND})*"
GROUP = re.compile(rf"v\({SUM}(,{SUM})*\)|(?<!v)\({SUM}\)")


def accepts(text: str) -> bool:
    tokens = [token for token in TOKEN.finditer(text) if token.lastgroup != "blank"]
    shape, groups = "".join(token.lastgroup or token[0] for token in tokens), 1
    while groups:
        shape, groups = GROUP.subn("n", shape)
    return re.fullmatch(SUM, shape) is not None


for length in sys.stdin.buffer:
    print(int(accepts(sys.stdin.buffer.read(int(length)).decode())), flush=True)
