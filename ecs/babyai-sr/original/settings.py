from typing import Literal

from elcc.settings import Count, Plural, Positive, PPOSettings, Share, Weight

from ..levels import Level


class Settings(PPOSettings, frozen=True, kw_only=True):
    level: Level
    interval: Count  # the sender speaks before steps 0, interval, 2 * interval, ...
    length: Count
    vocabulary: Plural
    lines: Count
    muted: bool = False  # the control: the receiver gets all-zero messages
    # Upstream's convolutions on a picture of the cells, or dense maps on a list of the same things.
    sight: Literal["picture", "list"]
    channels: Count
    features: Count  # that sight passes on to memory
    memory_width: Count
    message_width: Count  # of the LSTMs that speak and listen, and of the mission's GRU
    head_width: Count
    # Upstream has neither. They make a narrow sender's first messages depend on what it sees.
    normalised_speaker: bool = False  # whether the speaker's input is batch-normalised
    speaker_gain: Positive = 1.0  # on the output of the speaker's LSTM
    rollout_steps: Count
    reward_scale: Positive = 20.0
    value_clip: Positive
    sender_lambda: Share = 0.99
    sender_learning_rate: Positive
    sender_entropy_weight: Weight

    def __post_init__(self) -> None:
        if self.rollout_steps % 4:
            raise ValueError("rollout_steps must be a multiple of 4")
        if self.environments % self.minibatches:
            raise ValueError("environments must be a multiple of minibatches")
