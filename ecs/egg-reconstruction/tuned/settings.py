from elcc.engine import split_sizes
from elcc.settings import AttributeSettings, Positive, Share, Weight


class Settings(AttributeSettings, frozen=True, kw_only=True):
    temperature: Positive
    hard_share: Share  # of training tokens that are sent one-hot
    impatience_weight: Weight = 0.0  # on the receiver's answers before the message has ended
    variety_weight: Weight = 0.0  # the sender's bonus for using every token at every position

    def __post_init__(self) -> None:
        split_sizes.check(self)
