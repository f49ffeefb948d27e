"""Settings for recipes whose agents see images' embeddings."""

from typing import Annotated, Literal

from msgspec import Meta

from elcc.settings import Count, Plural, Positive, Settings

# `stored` is the embedding itself, and `principal` its leading principal components. `unit` gives
# those one length in every image, and `whitened` gives each component one deviation.
View = Literal["stored", "principal", "unit", "whitened"]


class FeatureSettings(Settings, frozen=True, kw_only=True):
    features: View
    components: Count  # how many numbers of each image the agents see
    feature_scale: Positive  # a factor on them; principal components have a deviation of 1


class SearchSettings(FeatureSettings, frozen=True, kw_only=True):
    """A game in which the receiver looks for the sender's image among candidates."""

    images: Annotated[str, Meta(min_length=1)]
    length: Count
    candidates: Plural  # in training
    test_candidates: Plural
    receiver_width: Count
    embedding: Count  # the width of a token, for both agents
