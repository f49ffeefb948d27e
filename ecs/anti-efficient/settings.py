from typing import Annotated, Literal

from msgspec import Meta

from elcc import settings
from elcc.settings import Count, Plural, Weight


class Settings(settings.Settings, frozen=True, kw_only=True):
    items: Annotated[int, Meta(ge=2, le=100_000)]
    vocabulary: Plural  # with the EoS
    length: Count  # the most tokens, with the EoS
    lines: Count
    impatient: bool  # whether the receiver guesses after every token
    # A token costs the sender `length_cost` times the batch's success to the power `laziness`.
    length_cost: Weight = 0.0
    laziness: Weight = 0.0
    sender_embedding: Count
    sender_width: Count
    receiver_embedding: Count
    receiver_width: Count
    batch: Count
    # Upstream's is the mean cost of all games so far; `item` is each item's recent cost.
    baseline: Literal["overall", "item"]
    opening_gain: Weight  # on the weights from an item to the sender's first state; upstream's is 1
    entropy_weight: Weight
    max_gradient_norm: Weight = 0.0
