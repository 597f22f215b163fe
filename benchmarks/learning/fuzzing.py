"""The edges of a Lua parser that libFuzzer reaches, with and without mutants from a learned grammar."""

import re
import resource
import statistics
from collections.abc import Iterator
from pathlib import Path

import corpus
from fetch import call
from languages import LANGUAGES, ROOT
from markdown import print_table

MOST_BYTES = 4096
SEEDS = [1, 2, 3]
# The percentage of mutations that replace a subtree.
MIXES = {"bytes only": 0, "subtrees only": 100, "half and half": 50}


def edges(texts: list[str], subtrees: int, seed: int, seconds: int, folder: Path) -> list[int]:
    """The coverage at each of libFuzzer's reports. It adds to its corpus, so each run needs a new one."""
    corpus.write(folder, texts, "lua")
    limits = [f"-max_total_time={seconds}", f"-max_len={MOST_BYTES}", f"-seed={seed}"]
    fuzz = ["env", f"SUBTREES={subtrees}", "cargo", "fuzz", "run", "-s", "none", "lua"]
    return [int(count) for count in re.findall(r" cov: (\d+)", call(*fuzz, folder, "--", *limits, cwd=ROOT))]


def rows(seconds: int, work: Path) -> Iterator[list[str]]:
    real = [text for text in corpus.load(LANGUAGES["lua"]).test if len(text.encode()) <= MOST_BYTES]
    corpora = {'`print("hello")`': ['print("hello")\n'], "20 real files of up to 4 KiB": real[:20]}
    for title, texts in corpora.items():
        runs = [
            [edges(texts, mix, seed, seconds, work / f"{len(texts)}-{mix}-{seed}") for seed in SEEDS]
            for mix in MIXES.values()
        ]
        medians = [statistics.median_low(run[-1] for run in seeds) for seeds in runs]
        yield [title, *(f"{count:,}" for count in [runs[0][0][0], *medians])]


def print_tables(seconds: int, work: Path) -> None:
    # full_moon recurses without a limit, and a few thousand brackets overflow the usual stack.
    _, most = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (most, most))
    print_table(["corpus", "at the start", *MIXES], rows(seconds, work))
