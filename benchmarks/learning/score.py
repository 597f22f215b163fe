"""Learns a language from its oracle, and scores the grammar."""

import json
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import corpus
import oracle
from fetch import call
from languages import Language
from ostend import Ostend

HEADINGS = [
    *["Language", "Examples, held out", "Recall", "Estimate", "Precision", "Near-miss"],
    *["Queries", "Seconds", "Lines", "MB", "Status"],
]

# A child's peak memory is never under its parent's, so a small process starts the one that is measured.
WITH_PEAK = """import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)"""


@dataclass(frozen=True)
class Setting:
    """How the runs of a table differ from the default."""

    examples: int | None = None
    options: tuple[str, ...] = ()
    plain_oracle: Callable[[], str] | None = None


def row(ostend: Ostend, language: Language, setting: Setting, work: Path) -> list[str]:
    """The cells under `HEADINGS`. The examples, the grammar and the report stay in `work`."""
    train, test, near_misses = corpus.load(language)
    train = train[: setting.examples]
    examples, grammar, report_file = work / "examples", work / "grammar.ostend", work / "report.json"
    corpus.write(examples, train, language.extension)
    asking = ["--oracle", shlex.join(oracle.command(language)), "--oracle-mode=persistent"]
    if setting.plain_oracle:
        asking = ["--oracle", setting.plain_oracle()]
    learn: list[str | Path] = [ostend.program, "learn", examples, *asking, "-o", grammar, "--report", report_file]
    output = call(sys.executable, "-c", WITH_PEAK, *learn, *setting.options, statuses=(0, 2, 3))
    sizes = f"{len(train)}, {len(test)}"
    if not grammar.exists():
        error = next(line for line in output.splitlines() if line.startswith("error"))
        return [language.title, sizes, *[""] * (len(HEADINGS) - 3), error]
    kilobytes, report = int(output.split()[0]), json.loads(report_file.read_bytes())

    samples = oracle.verdicts(language, ostend.sample(grammar, "-n", "1000"))
    coverage = report.get("coverage")
    return [
        language.title,
        sizes,
        f"{ostend.accepted(grammar, test):.3f}",
        f"{coverage['estimated_recall']:.3f}" if coverage else "",
        f"{sum(samples) / len(samples):.3f}",
        f"{1 - ostend.accepted(grammar, near_misses):.3f}",
        f"{report['queries']:,}",
        f"{report['seconds']:.1f}",
        str(len(grammar.read_bytes().splitlines())),
        str(kilobytes // 1024),
        report["stopped"] or ("0" if report["exact"] else "3"),
    ]
