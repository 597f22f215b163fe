"""Persistent oracles around other projects' parsers: `parsers.py NAME`. They only parse.

A parser rejects a text by raising an exception. Each is imported on demand, since each language has
an environment with just its own packages.
"""

import os
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from io import StringIO

Parser = Callable[[str], object]


def function(module: str, name: str, **options: object) -> Parser:
    parse = getattr(import_module(module), name)
    return lambda text: parse(text, **options)


def tree_sitter(grammar: str, dialect: str = "language") -> Parser:
    """Rejects a tree with an ERROR or a MISSING node."""
    library = import_module("tree_sitter")
    parser = library.Parser(library.Language(getattr(import_module(grammar), dialect)()))

    def parse(text: str) -> None:
        # Scanners take a NUL for the end.
        if "\0" in text or parser.parse(text.encode()).root_node.has_error:
            raise SyntaxError

    return parse


def json() -> Parser:
    def refuse(name: str) -> None:
        raise ValueError(f"{name} is not in RFC 8259")

    # Numbers stay text, so that Python's limit on their size plays no part.
    return function("json", "loads", parse_constant=refuse, parse_int=str, parse_float=str)


def csv() -> Parser:
    reader = import_module("csv").reader
    return lambda text: list(reader(StringIO(text, newline=""), strict=True))


def lua() -> Parser:
    # As `luac -p`: compile source text, never a binary chunk, and drop the result uncalled.
    runtime = import_module("lupa.lua54").LuaRuntime(encoding=None)
    compiles = runtime.eval(b"function(source) return load(source, '=input', 't', {}) ~= nil end")

    def parse(text: str) -> None:
        if not compiles(text.encode()):
            raise SyntaxError

    return parse


def xml() -> Parser:
    # With no handler set, expat opens no external entity. Given text, it ignores a declared encoding.
    create = import_module("xml.parsers.expat").ParserCreate
    return lambda text: create().Parse(text, True)


def time() -> Parser:
    parse: Parser = import_module("datetime").datetime.fromisoformat
    return parse


PARSERS: dict[str, Callable[[], Parser]] = {
    "c": lambda: tree_sitter("tree_sitter_c"),
    "cmake": lambda: tree_sitter("tree_sitter_cmake"),
    "csharp": lambda: tree_sitter("tree_sitter_c_sharp"),
    "css": lambda: tree_sitter("tree_sitter_css"),
    "csv": csv,
    "go": lambda: tree_sitter("tree_sitter_go"),
    "graphql": lambda: function("graphql.language", "parse", no_location=True),
    "ip": lambda: function("ipaddress", "ip_address"),
    "java": lambda: tree_sitter("tree_sitter_java"),
    "js": lambda: tree_sitter("tree_sitter_javascript"),
    "json": json,
    "kotlin": lambda: tree_sitter("tree_sitter_kotlin"),
    "lua": lua,
    "pep440": lambda: function("packaging.specifiers", "SpecifierSet"),
    "pep508": lambda: function("packaging.requirements", "Requirement"),
    "php": lambda: tree_sitter("tree_sitter_php", "language_php"),
    "python": lambda: function("ast", "parse"),
    "ruby": lambda: tree_sitter("tree_sitter_ruby"),
    "rust": lambda: tree_sitter("tree_sitter_rust"),
    "scss": lambda: tree_sitter("tree_sitter_scss"),
    "solidity": lambda: tree_sitter("tree_sitter_solidity"),
    "sql": lambda: function("pglast.parser", "parse_sql_json"),
    "swift": lambda: tree_sitter("tree_sitter_swift"),
    "time": time,
    "toml": lambda: function("tomllib", "loads"),
    "ts": lambda: tree_sitter("tree_sitter_typescript", "language_typescript"),
    "xml": xml,
    "zig": lambda: tree_sitter("tree_sitter_zig"),
}


def serve(parse: Parser) -> None:
    while length := sys.stdin.buffer.readline():
        query = sys.stdin.buffer.read(int(length))
        try:
            parse(query.decode())
        except Exception:  # noqa: BLE001 - each parser has its own, and deep input a RecursionError
            os.write(1, b"0\n")
        else:
            os.write(1, b"1\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    serve(PARSERS[sys.argv[1]]())
