"""A persistent oracle around a Python parser. Copy it, and change `parse`.

    ostend learn samples --oracle 'python3 serve.py' --oracle-mode persistent -o my.ostend
"""

import json
import sys


def parse(text: str) -> None:
    """Raises an exception if the text is invalid. It must never run the text."""
    json.loads(text)


answers, sys.stdout = sys.stdout, sys.stderr  # What the parser prints is no answer.
while length := sys.stdin.buffer.readline():
    text = sys.stdin.buffer.read(int(length)).decode()
    try:
        parse(text)
        print(1, file=answers, flush=True)
    except Exception:  # noqa: BLE001 - parsers raise many kinds for invalid text
        print(0, file=answers, flush=True)
