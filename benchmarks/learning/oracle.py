"""Builds each language's oracle, and asks it."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from fetch import BenchmarkError, archive, cached, call
from languages import HERE, Language

SOURCES = HERE / "oracles"
# The seconds after which an oracle is started again. Kotlin's never answers some texts.
PATIENCE = 10


def c_source(name: str) -> bytes:
    return (SOURCES / name).read_bytes() + (SOURCES / "harness.h").read_bytes()


def recognizers() -> list[str | Path]:
    def build(to: Path) -> None:
        call("cc", "-O2", "-o", to / "recognize", SOURCES / "recognizers.c", "-ldl")

    return [cached("c", c_source("recognizers.c"), build) / "recognize"]


def protoc(pins: list[str]) -> list[str | Path]:
    def build(to: Path) -> None:
        for pin in pins:
            call("tar", "-xf", archive("debian", *pin.split("=")), "-C", to)
        libraries: list[str | Path] = [*to.glob("usr/lib/*/libprotobuf.a"), "-pthread"]
        call("c++", "-O2", "-I", to / "usr/include", "-o", to / "recognize", SOURCES / "proto.cc", *libraries)
        shutil.rmtree(to / "usr")

    return [cached("protobuf", repr(pins).encode() + c_source("proto.cc"), build) / "recognize"]


def python(pins: list[str]) -> list[str | Path]:
    def install(to: Path) -> None:
        call(sys.executable, "-m", "venv", to)
        call(to / "bin/python", "-m", "pip", "install", "--no-deps", *pins)

    if not pins:
        return [sys.executable, "-BES", SOURCES / "parsers.py"]
    folder = cached("venv", repr((sys.executable, sys.version, pins)).encode(), install)
    return [folder / "bin/python", "-BEs", SOURCES / "parsers.py"]


def luac() -> str:
    """The command of Lua's own compiler, which is started for each query."""
    package = archive("debian", "lua5.4", "5.4.4-*")
    folder = cached("luac", package.read_bytes(), lambda to: call("tar", "-xf", package, "-C", to))
    return shlex.join([str(folder / "usr/bin/luac5.4"), "-p"]) + " {}"


def command(language: Language) -> list[str]:
    """The words that start the oracle in persistent mode."""
    words: list[str | Path]
    match language.oracle:
        case ["c", parser]:
            words = [*recognizers(), parser]
        case ["protoc", parser]:
            words = [*protoc(language.pins), parser]
        case ["python", parser]:
            words = [*python(language.pins), parser]
        case ["node", parser]:
            package = archive("npm", *language.pins[0].split("@"))
            folder = cached("node", repr(language.pins).encode(), lambda to: call("tar", "-xf", package, "-C", to))
            words = ["node", SOURCES / f"{parser}.js", folder / "package"]
        case _:
            raise BenchmarkError(f"unknown oracle {language.oracle}")
    return list(map(str, words))


def verdicts(language: Language, texts: list[str]) -> list[bool]:
    """Whether the oracle accepts each text. One that it hangs on counts as rejected, as it does for `learn`."""
    queries = b"".join(b"%d\n%s" % (len(data), data) for data in map(str.encode, texts))
    try:
        done = subprocess.run(command(language), input=queries, capture_output=True, check=False, timeout=PATIENCE)
    except subprocess.TimeoutExpired as late:
        given = [answer == b"1" for answer in (late.stdout or b"0").split()]
        return given + verdicts(language, texts[len(given) :])
    answers = done.stdout.split()
    if done.returncode or len(answers) != len(texts):
        raise BenchmarkError(f"the oracle of {language.name} failed: {done.stderr.decode(errors='replace')}")
    return [answer == b"1" for answer in answers]


def having(verdict: bool, language: Language, texts: list[str]) -> list[str]:
    """The texts that the oracle accepts, or those that it rejects."""
    return [text for text, given in zip(texts, verdicts(language, texts), strict=True) if given == verdict]
