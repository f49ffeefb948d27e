from typing import Annotated

from msgspec import Meta

from elcc.images.settings import SearchSettings
from elcc.settings import Count, Positive


class Settings(SearchSettings, frozen=True, kw_only=True):
    """An image's features are the sender's first state, so `components` is the sender's width."""

    vocabulary: Annotated[int, Meta(ge=5)]
    batch: Count
    temperature: Positive
    dropout: Annotated[float, Meta(ge=0, lt=1)]  # of the receiver's token embeddings
    training_share: Annotated[float, Meta(gt=0, le=1)]  # of the source's training images
