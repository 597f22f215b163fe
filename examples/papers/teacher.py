"""Teaches prefix expressions such as `+i*ii` to `ostend learn --teacher-command`."""

import json
import sys
from collections.abc import Callable

OPERANDS = {"i": 0, "-": 1, "+": 2, "*": 2}


def missing(text: str) -> int | None:
    """How many expressions must follow `text`, or None if no valid text starts so."""
    count = 1
    for letter in text:
        if count == 0:
            return None
        count += OPERANDS[letter] - 1
    return count


def complete(prefix: str) -> str | None:
    count = missing(prefix)
    return None if count is None else prefix + "i" * count


def gap(before: str, after: str) -> int | None:
    """How many expressions lie between `before` and the ones that `after` is a shortest form of."""
    count = missing(before)
    if count is None or after != "i" * len(after) or count < len(after):
        return None
    return count - len(after)


def same(before: str, after: str, other_before: str, other_after: str) -> bool:
    count = gap(before, after)
    return count is not None and count == gap(other_before, other_after)


ANSWERS: dict[str, Callable[..., object]] = {
    "alphabet": lambda: "".join(OPERANDS),
    "complete": complete,
    "same": same,
}

for line in sys.stdin:
    kind, *texts = json.loads(line)
    print(json.dumps(ANSWERS[kind](*texts)), flush=True)
