"""The settings that every system has. Each system's settings.py adds its own."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=1, le=10**8)]
Plural = Annotated[int, Meta(ge=2, le=10**8)]
Positive = Annotated[float, Meta(gt=0)]
Weight = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
HeldOut = Annotated[float, Meta(ge=0, lt=1)]
Seed = Annotated[int, Meta(ge=0, lt=2**31)]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Floats, the seed and `updates` are traced: changing them needs no new compilation."""

    seed: Seed = 0
    updates: Annotated[int, Meta(ge=0, le=10**9)]  # 0 leaves the agents untrained
    snapshots: Annotated[int, Meta(ge=0, le=200)] = 10  # of the language, during training
    optimiser: Literal["adam", "muon"] = "adam"
    learning_rate: Positive
    warm_up: Share = 0.0  # the share of training over which the rate rises from 0
    cool_down: Share = 0.0  # the share over which it falls back to 0
    momentum: Share = 0.9
    epsilon: Positive = 1e-8
    weight_decay: Weight = 0.0
    max_gradient_norm: Weight = 1.0  # 0 for no clipping


class PPOSettings(Settings, frozen=True, kw_only=True):
    environments: Count
    epochs: Count
    minibatches: Count
    discount: Share
    gae_lambda: Share
    ratio_clip: Positive
    value_weight: Weight
    entropy_weight: Weight
    standardise_advantages: bool


class RecurrentSettings(Settings, frozen=True, kw_only=True):
    """A recurrent sender and a receiver, joined by a channel of `length` tokens."""

    vocabulary: Plural
    length: Count
    batch: Plural
    sender_embedding: Count
    sender_width: Count
    receiver_width: Count
    glance: bool  # whether the sender looks at its input again before each token


class AttributeSettings(RecurrentSettings, frozen=True, kw_only=True):
    """A game about items that have one of `values` values in each of `attributes` attributes."""

    attributes: Count
    values: Plural
    receiver_embedding: Count
    eos_bias: float  # the sender's initial logit for EoS; a low one guards against silence
    lines: Count
    held_out: HeldOut = 0.0  # the share of the items that training never shows


class CandidateSettings(RecurrentSettings, frozen=True, kw_only=True):
    """A game in which the receiver looks for the sender's image among candidates."""

    images: Annotated[str, Meta(min_length=1)]
    components: Count  # principal components of an embedding that agents see
    candidates: Plural  # in training
    test_candidates: Plural
    sharpness: Positive  # the factor on the receiver's scores

    def __post_init__(self) -> None:
        if self.batch > self.candidates:
            raise ValueError("batch cannot exceed candidates, from which the targets are taken")
