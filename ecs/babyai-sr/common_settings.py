"""The settings of both recipes."""

from elcc.settings import Count, Plural, Positive, PPOSettings, Weight

from .levels import Level


class CommonSettings(PPOSettings, frozen=True, kw_only=True):
    level: Level
    interval: Count  # the sender speaks before steps 0, interval, 2 * interval, ...
    length: Count
    vocabulary: Plural
    lines: Count
    rollout_steps: Count
    sender_learning_rate: Positive
    sender_entropy_weight: Weight

    def __post_init__(self) -> None:
        if self.rollout_steps % 4:
            raise ValueError("rollout_steps must be a multiple of 4")
        if self.environments % self.minibatches:
            raise ValueError("environments must be a multiple of minibatches")
