from elcc import settings
from elcc.engine import split_sizes
from elcc.settings import Count, HeldOut, Plural, Positive, Share, Weight

ATTRIBUTES, VALUES = 3, 4
OBJECTS = VALUES**ATTRIBUTES


class Settings(settings.Settings, frozen=True, kw_only=True):
    """`updates` is the most: training ends once every seen game is won."""

    questions: Plural  # tokens that the questioner has
    answers: Plural
    memory: bool  # whether the answerer remembers the first round
    held_out: HeldOut  # the share of the objects that training never shows
    lines: Count
    embedding: Count
    width: Count
    batch: Count
    retry_share: Share  # of a batch, drawn from the objects that lost a game at the last check
    win_reward: Positive
    loss_penalty: Weight
    max_gradient: Positive  # of each element
    max_gradient_norm: Weight = 0.0

    def __post_init__(self) -> None:
        split_sizes.check_share(self.held_out, OBJECTS, 2)
