from typing import Literal

from elcc.engine.naming_settings import NamingSettings
from elcc.settings import Count, Weight


class Settings(NamingSettings, frozen=True, kw_only=True):
    """One of the `updates` is a listener's whole lifetime."""

    listeners: Count = 1
    reset: Literal["never", "staggered", "simultaneous"]
    lifetime: Count  # batches
    batch: Count
    pupils: Count  # new listeners in the teaching test
    lessons: Count  # the batches that each of them gets
    pupil_entropy_weight: Weight = 0.1
    max_gradient_norm: Weight = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.reset == "staggered" and self.lifetime % self.listeners:
            raise ValueError("lifetime must be a multiple of listeners, for staggered resets")
