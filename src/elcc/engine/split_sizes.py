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
    leading, ranks, _ = sizes(settings)
    others = settings.values ** min(settings.attributes - leading, 64)
    check_share(settings.held_out, ranks, needed, others)


def check_share(share: float, count: int, needed: int, copies: int = 1) -> None:
    """A share of `count` items must hold some out, and leave `needed` in all its `copies`."""
    if not share:
        return
    if not round(share * count):
        raise ValueError(f"held_out must be 0 or at least 1/{count}, or it holds no item out")
    if (count - round(share * count)) * copies < needed:
        raise ValueError(f"held_out must leave at least {needed} items to train on")
