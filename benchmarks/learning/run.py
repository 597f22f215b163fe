#!/usr/bin/env python3
"""Measures a table of docs/figures, and prints it in Markdown. See benchmarks/README.md."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import corpus
import exports
import fuzzing
import oracle
import papers
import score
import slow
from fetch import BenchmarkError
from languages import LANGUAGES
from markdown import print_table
from ostend import Ostend
from score import Setting

FORMATS = ["lua", "proto", "xml", "css"]
PROGRAMS = ["java", "python", "js", "c"]
FURTHER = ["csharp", "solidity", "cmake", "php", "go", "rust", "ts", "scss", "kotlin", "zig", "swift", "ruby"]
SHORT = [name for name, language in LANGUAGES.items() if language.data in ("kedavra", "short")]
TABLES = {
    "real-files": (FORMATS, Setting()),
    "30-files": (FORMATS, Setting(examples=30)),
    "seed-1": (FORMATS + PROGRAMS, Setting(options=("--seed=1",))),
    "programs": (PROGRAMS, Setting()),
    "further-languages": (FURTHER, Setting(options=("--max-time=120s",))),
    "other-inputs": (["webidl", "toml-files", "times", "sql"], Setting(options=("--max-time=60s",))),
    "compiler": (["lua"], Setting(options=("--jobs=1",), plain_oracle=oracle.luac)),
    "short-examples": (SHORT, Setting()),
}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    others = ["slow-oracles", "papers", "fuzzing", "exports", "held-out"]
    parser.add_argument("tables", nargs="+", choices=[*TABLES, *others])
    parser.add_argument("--only", nargs="+", choices=LANGUAGES, metavar="LANGUAGE", help="these of languages.toml")
    parser.add_argument("--bin", type=Path, help="the ostend to measure (default: build this checkout's)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for examples, grammars and reports")
    parser.add_argument("--seconds", type=int, default=15, help="of each run of the fuzzer (default: 15)")
    return parser.parse_args()


def measure(table: str, args: argparse.Namespace, work: Path) -> None:
    if table == "held-out":
        for name in args.only or FORMATS + PROGRAMS:
            print(corpus.held_out(LANGUAGES[name]))
    elif table == "fuzzing":
        fuzzing.print_tables(args.seconds, work)
    else:
        ostend = Ostend(args.bin.resolve()) if args.bin else Ostend.build()
        if table == "papers":
            papers.print_tables(ostend, work)
        elif table == "exports":
            exports.print_tables(ostend, work)
        elif table == "slow-oracles":
            each = (slow.rows(ostend, LANGUAGES[name], work / name) for name in args.only or slow.WAITS)
            print_table(slow.HEADINGS, (row for rows in each for row in rows))
        else:
            names, setting = TABLES[table]
            rows = (score.row(ostend, LANGUAGES[name], setting, work / name) for name in args.only or names)
            print_table(score.HEADINGS, rows)


def main() -> None:
    args = arguments()
    with tempfile.TemporaryDirectory(prefix="ostend-bench-") as scratch:
        for table in dict.fromkeys(args.tables):
            work = (args.keep or Path(scratch)).resolve() / table
            work.mkdir(parents=True)
            measure(table, args, work)


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
