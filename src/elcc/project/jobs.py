"""A job, and how params.yaml's layers add up to its settings."""

import functools
import hashlib
import json
from dataclasses import dataclass
from typing import Any, get_args

import msgspec

from elcc.project.code import Hashes
from elcc.project.schemas import SystemBlock, Values
from elcc.records import documents
from elcc.records.run import Recipe, Run
from elcc.support import shapes

RECIPES: tuple[Recipe, ...] = get_args(Recipe)


@dataclass(frozen=True)
class Job:
    """All that decides a run. DVC retrains a variant when this changes."""

    system: str
    variant: str
    recipe: Recipe
    scale: str
    params: Values
    sources: Hashes  # of the code that trains it
    images: Values | None = None
    command: list[str] | None = None
    corresponds_to: str | None = None  # the published corpus that it stands in for

    @property
    def name(self) -> str:
        return f"{self.system}/{self.variant}"

    @functools.cached_property
    def fingerprint(self) -> str:
        return digest(msgspec.to_builtins(self))

    def record(self, **outcome: Any) -> Run:
        names = "system", "variant", "recipe", "scale", "params", "sources", "corresponds_to"
        own = {name: getattr(self, name) for name in (*names, "fingerprint")}
        return Run(format=documents.FORMAT, code=digest(self.sources), **own, **outcome)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def layered(name: str, block: SystemBlock, own: Values, recipe: Recipe, scale: str) -> Values:
    """The system's settings and then the variant's, each followed by those for the recipe;
    at the paper's scale, then what each of these four has under `paper`."""

    def part(values: Values, key: str) -> Values:
        return shapes.convert(values.get(key, {}), Values, f"{name}, {key}")

    system = block.defaults | {"paper": block.paper, recipe: getattr(block, recipe) or {}}
    layers = [system, part(system, recipe), own, part(own, recipe)]
    if scale == "paper":
        layers += [part(layer, "paper") for layer in layers]
    nested = ("paper", *RECIPES)
    return {key: value for layer in layers for key, value in layer.items() if key not in nested}
