from typing import Annotated, Literal

from msgspec import Meta

from elcc import settings
from elcc.settings import Count, Plural, Share, Weight


class Settings(settings.Settings, frozen=True, kw_only=True):
    players: Annotated[int, Meta(ge=7)]  # with fewer, the wolves win on the first night
    length: Count
    vocabulary: Plural
    lines: Count
    width: Count
    # How signals and targets enter the network: as upstream's raw integers, as those integers
    # centred and scaled, or with each symbol of a signal as a one-hot.
    signals: Literal["raw", "scaled", "one_hot"]
    # A layer that upstream lacks. It reads each seat's signal with the same weights, and adds to
    # that seat's logit as a target. 0 leaves it out.
    seat_width: Annotated[int, Meta(ge=0)] = 0
    muted: bool = False  # the control: nobody hears a signal
    environments: Count  # games in an update
    discount: Share
    gae_lambda: Share
    value_weight: Weight
    entropy_weight: Weight
    stop_at: Share = 0.85  # the win rate that ends training before `updates`
    max_gradient_norm: Weight = 40.0
