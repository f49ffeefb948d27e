"""Concepts, and how a game about one draws its positive and negative kinds."""

import itertools
from typing import NamedTuple

import numpy as np

from .shapeworld import COLOURS, KINDS, SHAPES

HELD_OUT = 63  # of ShapeWorld's 312 concepts


class Concepts(NamedTuple):
    """Probabilities: of each concept, and under each [concept, kind] of a kind being drawn."""

    prior: np.ndarray
    positives: np.ndarray
    negatives: np.ndarray


class Formula(NamedTuple):
    text: str
    family: str
    parts: tuple[str, str, str]  # the left literal, the operator and the right literal, or ""
    covers: np.ndarray  # over kinds
    positives: np.ndarray
    negatives: np.ndarray


def classes(count: int) -> Concepts:
    """Each kind is a concept, and all others are its negatives."""
    same = np.eye(count, dtype=np.float32)
    return Concepts(np.full(count, 1 / count, np.float32), same, (1 - same) / (count - 1))


def _evenly(*groups: np.ndarray) -> np.ndarray:
    """First a group that is not empty, then a kind in it."""
    return np.mean([group / group.sum() for group in groups if group.any()], axis=0)


def formulas() -> list[Formula]:
    """ShapeWorld's 312 concepts."""
    colour, shape = np.divmod(np.arange(KINDS), len(SHAPES))
    literals = [
        (f"not {name}" if negated else name, family, (values == number) ^ negated)
        for family, names, values in (("colour", COLOURS, colour), ("shape", SHAPES, shape))
        for number, name in enumerate(names)
        for negated in (False, True)
    ]
    found = [
        Formula(name, family, (name, "", ""), covers, _evenly(covers), _evenly(~covers))
        for name, family, covers in literals
    ]
    for (left, left_family, a), (right, right_family, b) in itertools.combinations(literals, 2):
        for operator, covers in (("and", a & b), ("or", a | b)):
            if covers.all() or not covers.any() or (covers == a).all() or (covers == b).all():
                continue
            if operator == "and":
                draws = _evenly(covers), _evenly(a & ~b, b & ~a, ~a & ~b)
            else:
                draws = _evenly(a & ~b, b & ~a, a & b), _evenly(~covers)
            family = f"{left_family} {operator} {right_family}"
            text = f"{left} {operator} {right}"
            found.append(Formula(text, family, (left, operator, right), covers, *draws))
    return found


def split(reference: bool) -> tuple[list[Formula], list[Formula]]:
    """The seen and the held-out concepts. The split is the same for every run."""
    if reference:
        single = [formula for formula in formulas() if formula.covers.sum() == 1]
        # One kind of each colour, which leaves every colour and shape among the seen.
        held = [n // len(SHAPES) % len(SHAPES) == n % len(SHAPES) for n in range(KINDS)]
        ordered = single
    else:
        every = formulas()
        shuffled = [every[n] for n in np.random.default_rng(0).permutation(len(every))]
        ordered = sorted(shuffled, key=lambda formula: formula.family)
        chosen = np.arange(HELD_OUT) * len(every) // HELD_OUT
        held = [n in chosen for n in range(len(every))]
    seen = [formula for formula, out in zip(ordered, held, strict=True) if not out]
    return seen, list(itertools.compress(ordered, held))


def table(some: list[Formula]) -> Concepts:
    """A game draws a family uniformly, and then a concept in it."""
    _, family, sizes = np.unique([f.family for f in some], return_inverse=True, return_counts=True)
    draws = (
        1 / (len(sizes) * sizes[family]),
        [f.positives for f in some],
        [f.negatives for f in some],
    )
    return Concepts(*(np.array(part, np.float32) for part in draws))
