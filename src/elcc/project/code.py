"""Which code a result depends on, with a hash of each file's meaning.

Python files are followed through their imports, without running them. Comments, docstrings,
layout and line endings do not enter a hash, and neither does the version of Python.
"""

import ast
import fnmatch
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from elcc.project.display import VIEW

PACKAGE = Path(__file__).parents[1]
Hashes = dict[str, str]  # by the path that a file has in a checkout

# Never part of a system: its description, and what editors and file managers leave behind.
_LEFTOVERS = (
    *("readme.md", "metadata.yml", VIEW, ".*", "__pycache__", "thumbs.db", "desktop.ini"),
    *("*~", "#*#", "~$*", "*.bak", "*.orig", "*.rej", "*.swp", "*.tmp", "*.pyc"),
)
# Part of an external system only if its code or its settings name them.
_DOCUMENTS = ("*.md", "*.txt", "*.rst", "*.log", "*.pdf", "*.docx", "*.odt", "*.ipynb")
_NOT_CODE_IN_TEXT = ("cmakelists.txt", "requirements*.txt")
_IMPORTING = {"import_module", "__import__", "spec_from_file_location", "run_path", "run_module"}
_LISTING = {"iterdir", "listdir", "scandir"}
_LARGEST_SCRIPT = 2**20  # bytes; a larger file is taken for data, which names no other file


class _Import(NamedTuple):
    level: int  # the leading dots
    parts: tuple[str, ...]


class _File(NamedTuple):
    hash: str
    imports: tuple[_Import, ...] = ()
    strings: frozenset[str] = frozenset()  # any of which may name a file
    imports_by_name: bool = False  # what it imports is known only once it runs


class Code:
    """Reads each file once, so make a new one to see later edits."""

    def __init__(self, systems: Path):
        self.systems = systems
        self._files: dict[Path, _File] = {}
        self._targets: dict[Path, list[Path]] = {}

    def of_package(self, *modules: str) -> Hashes:
        return self._hashes(self._imported(PACKAGE / module for module in modules))

    def of_recipe(self, system: str, roots: Iterable[Path], settings: Iterable[str]) -> Hashes:
        """The roots, what they import, and the files of the system's folder that these name."""
        return self._hashes(self._with_named(self.systems / system, roots, settings))

    def of_command(self, system: str, words: Iterable[str]) -> Hashes:
        """A program in any language may use any file of its folder, so nearly all count."""
        folder = self.systems / system
        roots = [
            path
            for path in _listed(folder)
            if not _fits(path.name, _DOCUMENTS) or _fits(path.name, _NOT_CODE_IN_TEXT)
        ]
        return self._hashes(self._with_named(folder, roots, words))

    def _with_named(self, folder: Path, roots: Iterable[Path], words: Iterable[str]) -> set[Path]:
        found, present, given = self._imported(roots), list(_listed(folder)), set(words)
        while True:
            own = (self._file(path).strings for path in found if path.is_relative_to(folder))
            names = _file_names(given.union(*own))
            patterns = [f"*{name}" for name in names if "." in name or "*" in name]
            named = [
                path
                for path in present
                if path not in found
                and (
                    names.intersection(path.relative_to(folder).parts) or _fits(path.name, patterns)
                )
            ]
            if not named:
                return found
            found |= self._imported(named)

    def _imported(self, roots: Iterable[Path]) -> set[Path]:
        found, waiting = set[Path](), list(roots)
        while waiting:
            if (path := waiting.pop()) not in found:
                found.add(path)
                if path not in self._targets:
                    self._targets[path] = list(self._imports(path))
                waiting += self._targets[path]
        return found

    def _imports(self, path: Path) -> Iterator[Path]:
        if path.suffix != ".py":
            return
        file, in_system = self._file(path), path.is_relative_to(self.systems)
        top = self.systems / path.relative_to(self.systems).parts[0] if in_system else PACKAGE
        above = [folder for folder in path.parents if folder.is_relative_to(top)]
        # elcc's own __init__.py only forwards names, so it counts where one of them is used.
        candidates = [folder / "__init__.py" for folder in above if folder != PACKAGE]
        if file.imports_by_name:
            candidates += _listed(top if in_system else path.parent)
        for level, parts in file.imports:
            bases = [path.parents[level - 1]] if level else above * in_system
            if not level and parts[0] == "elcc":
                bases, parts = [PACKAGE], parts[1:]
                if parts[:1] == ("ecs",):
                    bases, parts = [self.systems], parts[1:]
                elif not parts or parts[0] not in _modules():
                    candidates.append(PACKAGE / "__init__.py")
            for base in bases:
                for depth in range(1, len(parts) + 1):
                    module = base.joinpath(*parts[:depth])
                    candidates += module.with_name(f"{module.name}.py"), module / "__init__.py"
        yield from (found for found in candidates if found.suffix == ".py" and _exists(found))

    def _file(self, path: Path) -> _File:
        if path not in self._files:
            self._files[path] = _read(path)
        return self._files[path]

    def _hashes(self, paths: Iterable[Path]) -> Hashes:
        def name(path: Path) -> str:
            if path.is_relative_to(self.systems):
                return f"ecs/{path.relative_to(self.systems).as_posix()}"
            return f"src/elcc/{Path(os.path.relpath(path, PACKAGE)).as_posix()}"

        return dict(sorted((name(path), self._file(path).hash) for path in paths))


def _modules() -> set[str]:
    return {path.stem for path in PACKAGE.iterdir()}


def _exists(path: Path) -> bool:
    """In this letter case: `Game` is a class in game.py, also where file names ignore case."""
    return path.is_file() and path.name in os.listdir(path.parent)  # noqa: PTH208


def _fits(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatch.fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)


def _listed(folder: Path) -> Iterator[Path]:
    """Every file below the folder, but for leftovers and virtual environments."""
    if not any((folder / mark).exists() for mark in ("pyvenv.cfg", "conda-meta")):
        for path in folder.iterdir():
            if path.exists() and not _fits(path.name, _LEFTOVERS):
                yield from _listed(path) if path.is_dir() else [path]


def _file_names(strings: Iterable[str]) -> set[str]:
    """The parts of these that could be a file's or a folder's name, or a pattern for one."""
    names = set[str]()
    for string in strings:
        string = re.sub(r"\{\w*\}|%[sd]", "*", string) if "." in string else string
        names.update(re.split(r"[/\\]", string), re.findall(r"[\w*-]*\.\w+", string))
    return {name for name in names if len(name) < 256}


def _read(path: Path) -> _File:
    if path.stat().st_size > _LARGEST_SCRIPT:
        with path.open("rb") as file:
            return _File(hashlib.file_digest(file, "sha256").hexdigest()[:12])
    content = path.read_bytes()
    if path.suffix == ".py":
        try:
            return _Reader(keep_docstrings=b"__doc__" in content).read(ast.parse(content))
        except (SyntaxError, ValueError, RecursionError):
            pass  # it may be meant for another Python
    if b"\0" in content:
        return _File(_hash(content))
    words = re.findall(r"[\w*./-]*[./][\w*]+", content.decode(errors="replace"))
    return _File(_hash(content.replace(b"\r\n", b"\n")), strings=frozenset(words))


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


class _Reader:
    """One walk over a syntax tree, which spells it out and notes what it refers to."""

    def __init__(self, keep_docstrings: bool):
        self.keep_docstrings = keep_docstrings
        self.imports: list[_Import] = []
        self.strings: set[str] = set()
        self.names: set[str] = set()

    def read(self, tree: ast.AST) -> _File:
        spelling = _hash(self.spell(tree).encode())
        everything = {"*"} if self.names & _LISTING else set()
        strings = frozenset(self.strings | everything)
        by_name = bool(self.names & _IMPORTING)
        spelt_out = (s for s in strings if by_name and re.fullmatch(r"elcc(\.\w+)+", s))
        imports = (*self.imports, *(_Import(0, tuple(name.split("."))) for name in spelt_out))
        return _File(spelling, imports, strings, by_name)

    def spell(self, node: Any) -> str:
        if isinstance(node, list):
            return ",".join(filter(None, map(self.spell, node)))
        if not isinstance(node, ast.AST):
            return ascii(node)
        match node:
            case ast.Name(name):
                self.names.add(name)
                return name
            case ast.Constant(value):
                if isinstance(value, str):
                    self.strings.add(value)
                return f"<{value!a}>"
            case ast.Attribute(ast.Name("elcc"), name):
                self.imports.append(_Import(0, ("elcc", name)))
            case ast.Attribute(_, name):
                self.names.add(name)
            case ast.Pass():
                return ""
            case ast.Expr(ast.Constant(str())) if not self.keep_docstrings:
                return ""
            case ast.If(ast.Name("TYPE_CHECKING") | ast.Attribute(_, "TYPE_CHECKING"), _, orelse):
                return self.spell(orelse)
            case ast.JoinedStr(values):  # some Pythons add empty pieces to an f-string
                pieces = [v for v in values if not isinstance(v, ast.Constant) or v.value]
                return f"f({self.spell(pieces)})"
            case ast.Import(aliases):
                self.imports += (_Import(0, tuple(alias.name.split("."))) for alias in aliases)
            case ast.ImportFrom(module, aliases, level):
                above = tuple(module.split(".")) if module else ()
                self.imports += (_Import(level, (*above, alias.name)) for alias in aliases)
        # Empty fields are left out, since each Python adds some.
        fields = (
            f"{name}={spelt}"
            for name, value in ast.iter_fields(node)
            if value is not None and (spelt := self.spell(value))
        )
        return f"{type(node).__name__}({';'.join(fields)})"
