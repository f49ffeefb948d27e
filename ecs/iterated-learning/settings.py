from typing import Literal

from elcc.engine.naming_settings import NamingSettings
from elcc.settings import Count, Weight


class Settings(NamingSettings, frozen=True, kw_only=True):
    """One of the `updates` is a whole generation."""

    new_speaker: bool
    new_listener: bool
    taught_pairs: Count
    imitation: Count  # steps of the optimiser, as are the next two
    listening: Count
    playing: Count
    redraw: Count = 4  # steps that share their candidates
    # Upstream's code takes the softmax of the listener's chosen logits across the batch's games.
    softmax_over: Literal["games", "candidates"]
    max_gradient_norm: Weight = 50.0
