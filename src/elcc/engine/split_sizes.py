"""How many items `held_out` keeps from training. Settings check this, so it needs no JAX."""

from typing import Any, NamedTuple

MOST_RANKS = 2**16


class Sizes(NamedTuple):
    """Of the combinations of the first attributes, for each combination of the others."""

    attributes: int
    ranks: int
    held_out: int


def sizes(settings: Any) -> Sizes:
    leading = 1
    while leading < settings.attributes and settings.values ** (leading + 1) <= MOST_RANKS:
        leading += 1
    ranks = settings.values**leading
    return Sizes(leading, ranks, round(settings.held_out * ranks))


def check(settings: Any, needed: int = 2) -> None:
    """Some items must be held out, and `needed` left to train on."""
    if not settings.held_out:
        return
    leading, ranks, held_out = sizes(settings)
    if not held_out:
        raise ValueError(f"held_out must be 0 or at least 1/{ranks}, or it holds no item out")
    if (ranks - held_out) * settings.values ** min(settings.attributes - leading, 64) < needed:
        raise ValueError(f"held_out must leave at least {needed} items to train on")
