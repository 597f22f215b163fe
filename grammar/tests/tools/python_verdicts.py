"""For each Lark or ANTLR grammar named, prints the tool's verdicts on the inputs in FILE.inputs.

The Python parser of an ANTLR grammar must stand beside it.
"""

import runpy
import sys
import warnings
from pathlib import Path

import antlr4
import lark


def load_lark(path):
    parser = lark.Lark(path.read_text(encoding="utf-8"))

    def accepts(text):
        try:
            parser.parse(text)
        except lark.UnexpectedInput:
            return False
        return True

    return accepts


def load_antlr(path):
    new_lexer, new_parser = (
        runpy.run_path(str(path.with_name(f"{name}.py")))[name] for name in ("CaseLexer", "CaseParser")
    )

    def accepts(text):
        parser = new_parser(antlr4.CommonTokenStream(new_lexer(antlr4.InputStream(text))))
        parser.removeErrorListeners()
        parser.start()
        return parser.getNumberOfSyntaxErrors() == 0

    return accepts


warnings.simplefilter("error")
for path in map(Path, sys.argv[1:]):
    lines = Path(f"{path}.inputs").read_text().splitlines()
    texts = ["".join(chr(int(code)) for code in line.split()) for line in lines]
    try:
        accepts = load_lark(path) if path.suffix == ".lark" else load_antlr(path)
        print("".join(str(int(accepts(text))) for text in texts))
    except Exception as error:  # noqa: BLE001 - the test shows whatever the tool raises
        print(repr(error))
