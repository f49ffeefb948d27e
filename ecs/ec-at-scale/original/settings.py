from typing import Literal

from elcc.images.settings import SearchSettings
from elcc.settings import Count, Plural, Positive, Share, Weight


class Settings(SearchSettings, frozen=True, kw_only=True):
    """Each of an update's `candidates` is the target of one game."""

    vocabulary: Plural
    senders: Count
    receivers: Count
    # Drawn for each update, and trained in turn. By default there are as many as senders.
    pairs: Count | None = None
    sender_width: Count
    projection: Count  # the width in which the receiver compares a message with an image
    sender_learning_rate: Positive
    entropy_weight: Weight
    stability_weight: Weight  # on the divergence of a sender from its slow copy
    slow_decay: Share  # the share of itself that the copy keeps at each of the sender's updates
    # Upstream's copy draws a message of its own, by a bug that shapes the language.
    slow_copy: Literal["speaks", "follows"] = "speaks"
    lines: Count
