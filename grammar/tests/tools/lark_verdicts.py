"""For each Lark file named, prints Lark's verdicts on the inputs in FILE.inputs."""

import sys
from pathlib import Path

import lark


def accepts(parser, codes):
    try:
        parser.parse("".join(chr(int(code)) for code in codes.split()))
    except lark.UnexpectedInput:
        return False
    return True


for path in sys.argv[1:]:
    try:
        parser = lark.Lark(Path(path).read_text(encoding="utf-8"))
    except lark.LarkError as error:
        sys.exit(f"cannot load {path}: {error}")
    inputs = Path(path + ".inputs").read_text().splitlines()
    print("".join(str(int(accepts(parser, codes))) for codes in inputs))
