"""Measures what more jobs gain with a slow oracle."""

import json
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

import corpus
import oracle
from fetch import BenchmarkError, call
from languages import Language
from ostend import Ostend

HEADINGS = ["Language", "Wait", "Jobs", "Runs", "Seconds", "Speed-up", "Foretold"]
JOBS = [1, 2, 16]
# Progress lines come this far apart where there is no terminal.
SECONDS_PER_LINE = 5
# The milliseconds that each language's oracle waits.
WAITS = {"lua": 5, "json": 20}


def foretold(output: str, seconds: float) -> str:
    """The least and the greatest ratio of the time left on a progress line to the true one, after a minute."""
    lines = [line for line in output.splitlines() if re.search(r"queries in \d+ \w+ \(", line)]
    ratios = []
    for number, line in enumerate(lines, 1):
        now, left = number * SECONDS_PER_LINE, re.search(r"(\d+) (s|min) left", line)
        if left and 60 <= now <= seconds - SECONDS_PER_LINE:
            ratios.append(int(left[1]) * (60 if left[2] == "min" else 1) / (seconds - now))
    return f"{min(ratios):.2f} to {max(ratios):.2f}" if ratios else ""


def rows(ostend: Ostend, language: Language, work: Path) -> Iterator[list[str]]:
    """One row for each number of jobs. They must all give the same grammar."""
    wait = WAITS.get(language.name, 10)
    corpus.write(work / "examples", corpus.load(language)[0], language.extension)
    delayed = [sys.executable, "-BES", str(oracle.SOURCES / "delay.py"), str(wait), *oracle.command(language)]
    asking = ["--oracle", shlex.join(delayed), "--oracle-mode=persistent"]
    seconds, grammars = [], set()
    for jobs in JOBS:
        grammar, report_file = work / f"{jobs}.ostend", work / f"{jobs}.json"
        outputs: list[str | Path] = ["-o", grammar, "--report", report_file]
        output = call(ostend.program, "learn", work / "examples", *asking, f"--jobs={jobs}", *outputs, statuses=(0, 3))
        report = json.loads(report_file.read_bytes())
        seconds.append(report["seconds"])
        grammars.add(grammar.read_bytes())
        if len(grammars) > 1:
            raise BenchmarkError(f"{jobs} jobs give another grammar for {language.name}")
        figures = [f"{report['queries']:,}", f"{seconds[-1]:.0f}", f"{seconds[0] / seconds[-1]:.2f}"]
        yield [language.title, f"{wait} ms", str(jobs), *figures, foretold(output, seconds[-1])]
