"""The sentences of each language: examples, held-out ones and near misses. All choices are seeded."""

import hashlib
import itertools
import json
import random
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import fetch
import near_misses
import oracle
from languages import HERE, Language

MOST_FILES = 200
TRAIN_BYTES = range(200, 20_001)
TEST_BYTES = range(200, 50_001)
GENERATED = re.compile(r"(?im)do not edit|auto-?generated|automatically generated|@generated|^.{1000}")

Split = tuple[list[str], list[str]]


class Corpus(NamedTuple):
    """What a grammar is learned from, and what it must then accept and reject."""

    train: list[str]
    test: list[str]
    near_misses: list[str]


def members(archive: Path, wanted: Callable[[str], bool]) -> Iterator[bytes]:
    """The plain files of an archive whose paths are wanted."""
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            yield from map(wheel.read, filter(wanted, wheel.namelist()))
        return
    with tarfile.open(archive) as tar:
        for entry in tar:
            if entry.isfile() and wanted(entry.name) and (file := tar.extractfile(entry)):
                yield file.read()


def files_of(source: list[str]) -> list[str]:
    """The UTF-8 files of a package that match its globs, in the order of their hashes."""
    registry, package, version, *globs = source
    archive = fetch.archive(registry, package, version)
    found = members(archive, lambda path: any(fnmatchcase(path, glob) for glob in globs))
    texts = [data.decode(errors="replace") for data in sorted(found, key=lambda it: hashlib.sha256(it).digest())]
    return [text for text in texts if "\ufffd" not in text]


def packages(language: Language) -> Split:
    """Valid files that people wrote, from each package in turn. Those held out come from other packages."""

    def choose(sources: list[list[str]], sizes: range, taken: list[str]) -> list[str]:
        usable = []
        for source in sources:
            texts = [text for text in files_of(source) if len(text.encode()) in sizes and not GENERATED.search(text)]
            usable.append(oracle.having(True, language, texts))
        in_turn = dict.fromkeys(itertools.chain.from_iterable(itertools.zip_longest(*usable)))
        return [text for text in in_turn if text and text not in taken][:MOST_FILES]

    train = choose(language.train, TRAIN_BYTES, [])
    return train, choose(language.test, TEST_BYTES, train)


def halves(language: Language) -> Split:
    """The valid files of one pool, split at random."""
    pool = {re.sub(language.omit, "", text) for source in language.pool for text in files_of(source)}
    texts = oracle.having(True, language, sorted(pool))
    random.Random(1).shuffle(texts)
    half = min(len(texts) // 2, MOST_FILES)
    return texts[:half], texts[half : half + MOST_FILES]


def times(_: Language) -> Split:
    """Random seconds of the years 2000 to 2025, in UTC."""
    seconds = random.Random(1).sample(range(946_684_800, 1_767_225_600), 230)
    texts = [datetime.fromtimestamp(second, UTC).isoformat() for second in seconds]
    return texts[:30], texts[30:]


def kedavra(language: Language) -> Split:
    """The training set r1, or r0 where there is none, less what the oracle rejects."""
    name = language.name.removesuffix("-mini")
    folder = fetch.kedavra() / "Benchmark" / name

    def read(part: str) -> list[str]:
        texts = [path.read_bytes().decode() for path in sorted((folder / f"{name}-{part}").glob("*.ex"))]
        return oracle.having(True, language, texts)

    return read("train-r1") or read("train-r0"), read("test")


def short(language: Language) -> Split:
    """The sentences in this repository."""

    def read(part: str) -> list[str]:
        lines = (HERE / "short" / f"{language.oracle[1]}.{part}.jsonl").read_bytes().splitlines()
        return [json.loads(line) for line in lines]

    return read("train"), read("test")


def load(language: Language) -> Corpus:
    """Fetches what the cache lacks."""
    sources = {"packages": packages, "halves": halves, "times": times, "kedavra": kedavra, "short": short}
    train, test = sources[language.data](language)
    if not train or not test:
        raise fetch.BenchmarkError(f"found no sentences of {language.name}")
    edited = near_misses.of_files if language.data in ("packages", "halves") else near_misses.of_sentences
    return Corpus(train, test, edited(language, test))


def write(folder: Path, texts: list[str], extension: str) -> list[Path]:
    """Gives each text a numbered file."""
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{number:03}.{extension}" for number in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_bytes(text.encode())
    return files


def held_out(language: Language) -> Path:
    """A folder in the cache with the held-out files."""
    key = repr(language).encode() + Path(__file__).read_bytes()
    return fetch.cached("held-out", key, lambda to: write(to / "files", load(language).test, language.extension)) / "files"
