"""Reading YAML as DVC does, within limits."""

import itertools
import re
from pathlib import Path
from typing import Any

import yaml

from elcc.support.errors import ElccError

MAX_BYTES, MAX_DEPTH, MAX_NODES = 2**21, 32, 200_000


class _Loader(yaml.CSafeLoader):
    """YAML 1.2's scalars: `1e-5` is a float, `no` is text and `010` is ten."""

    yaml_implicit_resolvers: dict = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} is repeated", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


class Dumper(yaml.SafeDumper):
    """Quotes the text that either version of YAML would take for something else."""


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9]{1,99}",
    "float": r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?",
    "merge": "<<",
}.items():
    for _side in (_Loader, Dumper):
        _side.add_implicit_resolver(
            f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None
        )
_Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: int(node.value))


def parse(content: bytes | str, name: str) -> Any:
    try:
        _check_size(content)
        return yaml.load(content, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        raise ElccError(f"{name} is not usable YAML: {' '.join(str(error).split())}") from None


def read(path: Path) -> Any:
    if path.stat().st_size > MAX_BYTES:
        raise ElccError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB.")
    return parse(path.read_bytes(), str(path))


def comments(path: Path) -> list[str]:
    """They lie in the gaps between a file's tokens."""
    text = path.read_text(encoding="utf-8-sig")
    tokens: Any = itertools.pairwise(yaml.scan(text))
    gaps = (text[one.end_mark.index : next_one.start_mark.index] for one, next_one in tokens)
    return [comment for gap in gaps for comment in re.findall(r"#.*", gap)]


def _check_size(content: bytes | str) -> None:
    """Count the nodes that aliases stand for, before any is built."""
    nodes, anchored = 0, dict[str, int]()
    unclosed: list[tuple[str | None, int]] = []
    for event in yaml.parse(content, _Loader):
        if isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in unclosed):
                raise ValueError("an alias stands inside its own anchor")
            nodes += anchored.get(event.anchor or "", 1)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = unclosed.pop()
            anchored[anchor or ""] = nodes - before
        else:
            if isinstance(event, yaml.CollectionStartEvent):
                unclosed.append((event.anchor, nodes))
            nodes += 1
        if len(unclosed) > MAX_DEPTH:
            raise ValueError(f"it is nested deeper than the limit of {MAX_DEPTH}")
        if nodes > MAX_NODES:
            raise ValueError(f"with its aliases, it exceeds the limit of {MAX_NODES:,} values")
