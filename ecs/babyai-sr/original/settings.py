from typing import Literal

from elcc.settings import Count, Positive, Share

from ..common_settings import CommonSettings


class Settings(CommonSettings, frozen=True, kw_only=True):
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
    reward_scale: Positive = 20.0
    value_clip: Positive
    sender_lambda: Share = 0.99
