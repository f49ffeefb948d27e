from typing import Literal

from elcc.images.settings import SearchSettings
from elcc.settings import Count, Plural, Positive, Share, Weight


class Settings(SearchSettings, frozen=True, kw_only=True):
    vocabulary: Plural
    batch: Count  # how many of an update's candidates are the target of a game
    senders: Count
    receivers: Count
    pairs: Count = 1  # drawn for each update, and trained one after another
    sender_width: Count
    projection: Count  # the width in which the receiver compares a message with an image
    sender_learning_rate: Positive
    entropy_weight: Weight
    stability_weight: Weight  # on the divergence of a sender from its slow copy
    slow_decay: Share  # the share of itself that the copy keeps at each of the sender's updates
    # Upstream's copy draws a message of its own, by a bug that shapes the language.
    slow_copy: Literal["speaks", "follows"] = "speaks"
    lines: Count

    def __post_init__(self) -> None:
        if self.batch > self.candidates:
            raise ValueError("batch cannot exceed candidates, from which the targets are taken")
