"""The settings of `naming`, apart from it so that reading them needs no JAX."""

from typing import Annotated

from msgspec import Meta

from elcc.engine import split_sizes
from elcc.settings import Count, HeldOut, Plural, Settings, Weight

Few = Annotated[int, Meta(ge=1, le=32)]  # every object is listed, and every step compiled


class NamingSettings(Settings, frozen=True, kw_only=True):
    colours: Few
    shapes: Few
    distractors: Count
    held_out: HeldOut = 0.0  # the share of the objects that training never shows
    vocabulary: Plural
    length: Few
    lines: Count
    width: Count
    sender_entropy_weight: Weight
    receiver_entropy_weight: Weight

    @property
    def objects(self) -> int:
        return self.colours * self.shapes

    def __post_init__(self) -> None:
        if self.distractors >= self.objects:
            raise ValueError("distractors must be fewer than the objects")
        split_sizes.check_share(self.held_out, self.objects, self.distractors + 1)
