from typing import Literal

from elcc.settings import Count, Plural, Positive, RecurrentSettings, Share


class Settings(RecurrentSettings, frozen=True, kw_only=True):
    game: Literal["reference", "set_reference", "concept"]
    images: str | None = None  # a source with classes; without one, ShapeWorld is rendered
    examples: Count  # positives that an agent sees, and as many negatives
    components: Count  # principal components of an embedding that agents see
    channels: Count  # of the first convolution on ShapeWorld's pixels
    encoding: Count  # the width of an encoded image
    receiver_embedding: Count
    pool_kinds: Plural  # an update encodes images of this many classes,
    pool_images: Count  # and this many of each
    temperature: Positive
    uniform_share: Share  # of the token distribution in training
    lines: Count
