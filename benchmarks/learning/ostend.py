"""Runs the command that is measured."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fetch import BenchmarkError, call
from languages import ROOT

# The offsets at which a token starts and ends.
Span = list[int]


@dataclass(frozen=True)
class Ostend:
    """An `ostend` program."""

    program: Path

    @staticmethod
    def build() -> "Ostend":
        """The release build of this checkout."""
        cargo = ["cargo", "build", "--release", "--package=ostend", "--message-format=json-render-diagnostics"]
        done = subprocess.run(cargo, cwd=ROOT, stdout=subprocess.PIPE, check=True)
        programs = (json.loads(line).get("executable") for line in done.stdout.splitlines())
        return Ostend(Path(next(filter(None, programs))))

    def sample(self, grammar: Path, *options: str) -> list[str]:
        """The distinct texts among samples of a grammar."""
        command: list[str | Path] = [self.program, "sample", grammar, "--seed=1", "--jsonl", *options]
        lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
        return list(dict.fromkeys(json.loads(line) for line in lines))

    def verdicts(self, grammar: Path, texts: list[str]) -> list[bool]:
        """Whether a grammar accepts each text."""
        with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as listing:
            print(*map(json.dumps, texts), sep="\n", file=listing, flush=True)
            lines = call(self.program, "check", grammar, "--jsonl", listing.name, statuses=(0, 1)).split("\n")
        verdicts = [line == "accept" for line in lines if line in ("accept", "reject")]
        if len(verdicts) != len(texts):
            raise BenchmarkError(f"`check {grammar}` judged {len(verdicts)} of {len(texts)} texts")
        return verdicts

    def accepted(self, grammar: Path, texts: list[str]) -> float:
        """The share of the texts that a grammar accepts."""
        return sum(self.verdicts(grammar, texts)) / len(texts)

    def tokens(self, grammar: Path, files: list[Path]) -> list[list[Span]]:
        """The tokens of each file, which the grammar must accept."""

        def leaves(node: dict[str, Any]) -> list[Span]:
            if "children" not in node:
                return [[node["start"], node["end"]]]
            return [leaf for child in node["children"] for leaf in leaves(child)]

        trees = call(self.program, "parse", grammar, "--format=json", "-H", *files).split("\n")
        return [leaves(json.loads(tree)) for tree in trees if tree]
