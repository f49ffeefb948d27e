"""The settings of `attributes_original`, apart from it so that reading them needs no JAX."""

from elcc.engine import split_sizes
from elcc.settings import Count, HeldOut, Plural, Positive, Settings, Share, Weight


class GumbelSettings(Settings, frozen=True, kw_only=True):
    attributes: Count
    values: Plural
    vocabulary: Plural
    length: Count
    lines: Count
    held_out: HeldOut = 0.0  # the share of the items that training never shows
    sender_embedding: Count
    sender_width: Count
    receiver_embedding: Count
    receiver_width: Count
    training_games: Count  # drawn once, and shuffled for each epoch
    batch: Count
    temperature: Positive = 1.0  # in the first epoch
    temperature_decay: Share = 0.9  # its factor after each epoch
    least_temperature: Positive = 0.1
    max_gradient_norm: Weight = 0.0

    def __post_init__(self) -> None:
        if self.training_games % self.batch:
            raise ValueError("training_games must be a multiple of batch")
        split_sizes.check(self)
