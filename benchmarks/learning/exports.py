"""Whether the exports of learned grammars treat real files as ostend does, in tree-sitter and in logos."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import corpus
from fetch import cached, call
from languages import LANGUAGES, ROOT
from markdown import print_table
from ostend import Ostend, Span

GRAMMARS = {"lua": ROOT / "docs/grammars/lua.ostend", "proto": ROOT / "docs/grammars/protobuf.ostend"}
TREE_SITTER = "tree-sitter-cli=0.26.7"

SPLITTER_MANIFEST = """[package]
name = "split"
edition = "2024"
[dependencies]
logos = "0.16"
[workspace]
"""
# Prints a line of JSON for each file: the spans of its tokens, or null after an error.
SPLITTER = """mod token;
fn main() {
    for path in std::env::args().skip(1) {
        let text = std::fs::read_to_string(path).unwrap();
        let tokens = <token::Token as logos::Logos>::lexer(&text).spanned();
        let spans = tokens.map(|(token, span)| token.ok().map(|_| [span.start, span.end]));
        println!("{}", spans.collect::<Option<Vec<_>>>().map_or("null".into(), |it| format!("{it:?}")));
    }
}
"""


def tree_sitter() -> Path:
    """The tool on the PATH, or else conda-forge's."""
    if own := shutil.which("tree-sitter"):
        return Path(own)
    create = ["micromamba", "create", "--quiet", "--yes", "--no-deps", "-c", "conda-forge", TREE_SITTER, "-p"]
    return cached("tree-sitter", TREE_SITTER.encode(), lambda to: call(*create, to / "env")) / "env/bin/tree-sitter"


def tree_sitter_verdicts(ostend: Ostend, grammar: Path, files: list[Path], folder: Path) -> list[bool]:
    """Whether the exact export parses each file without an error. The tool fails on any conflict."""
    tool = tree_sitter()
    call(ostend.program, "export", grammar, "--format=tree-sitter", "-o", folder)
    call(tool, "generate", "--js-runtime=native", cwd=folder)
    call(tool, "build", "--output=parser.so", cwd=folder)
    parse: list[str | Path] = [tool, "parse", "--json-summary", "--quiet", "--lib-path=parser.so"]
    output = call(*parse, f"--lang-name={grammar.stem}", *files, cwd=folder, statuses=(0, 1))
    # A line about each rejected file comes before the summary.
    summary, _ = json.JSONDecoder().raw_decode(output, output.index("{\n"))
    return [it["successful"] for it in summary["parse_summaries"]]


def logos_tokens(ostend: Ostend, grammar: Path, files: list[Path], folder: Path) -> list[list[Span] | None]:
    """How the approximate export splits each file, if it can."""
    (folder / "src").mkdir(parents=True)
    (folder / "Cargo.toml").write_text(SPLITTER_MANIFEST)
    (folder / "src/main.rs").write_text(SPLITTER)
    call(ostend.program, "export", grammar, "--format=logos", "--approximate", "-o", folder / "src/token.rs")
    call("cargo", "build", "--release", "--target-dir", folder.parent / "target", cwd=folder)
    return [json.loads(line) for line in call(folder.parent / "target/release/split", *files).splitlines()]


def agreement(ours: list[bool] | list[list[Span]], theirs: list[bool] | list[list[Span] | None]) -> str:
    return f"{sum(one == other for one, other in zip(ours, theirs, strict=True))} of {len(ours)}"


def rows(ostend: Ostend, work: Path) -> Iterator[list[str]]:
    for name, grammar in GRAMMARS.items():
        language = LANGUAGES[name]
        train, test, near_misses = corpus.load(language)
        real = corpus.write(work / name, train + test, language.extension)
        missing = corpus.write(work / f"{name}-near-misses", near_misses, language.extension)
        ours = ostend.verdicts(grammar, train + test + near_misses)
        theirs = tree_sitter_verdicts(ostend, grammar, real + missing, work / f"tree-sitter-{name}")
        accepted = [file for file, is_accepted in zip(real, ours, strict=False) if is_accepted]
        split = logos_tokens(ostend, grammar, accepted, work / f"logos-{name}")
        yield [
            language.title,
            agreement(ours[: len(real)], theirs[: len(real)]),
            agreement(ours[len(real) :], theirs[len(real) :]),
            agreement(ostend.tokens(grammar, accepted), split),
        ]


def print_tables(ostend: Ostend, work: Path) -> None:
    print_table(["as ostend does", "tree-sitter, real files", "tree-sitter, near misses", "logos"], rows(ostend, work))
