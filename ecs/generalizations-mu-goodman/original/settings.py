from typing import Annotated, Literal

from msgspec import Meta

from elcc.images.settings import FeatureSettings
from elcc.settings import Count, Plural, Positive, Share


class Settings(FeatureSettings, frozen=True, kw_only=True):
    game: Literal["reference", "set_reference", "concept"]
    images: str | None = None  # a source with classes; without one, ShapeWorld is rendered
    examples: Count  # positives that an agent sees, and as many negatives
    vocabulary: Annotated[int, Meta(ge=3)]
    length: Count
    lines: Count
    # ShapeWorld: four convolutions on a `window` about the figure, or on the whole `picture`.
    # A source: an affine map of its `embedding`, or a ResNet that is fine-tuned on the `picture`.
    sight: Literal["window", "embedding", "picture"]
    channels: Count  # of each convolution on ShapeWorld
    encoder: str  # the ResNet to fine-tune
    image_size: Annotated[int, Meta(ge=32, le=1024)]  # as that sees it
    embedding: Count  # the width of a token, for both agents
    width: Count  # of both GRUs
    batch: Plural
    # How many images of each kind an update's games share. With 0, each game has its own.
    pool_images: Annotated[int, Meta(ge=0)]
    dropout: Annotated[float, Meta(ge=0, lt=1)]
    temperature: Positive
    uniform_share: Share  # of the token distribution in training
    validations: Count  # the weights that did best in these are kept

    def __post_init__(self) -> None:
        if self.sight == ("window" if self.images else "embedding"):
            raise ValueError("sight is window only for ShapeWorld, and embedding only for a source")
