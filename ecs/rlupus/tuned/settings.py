from typing import Annotated

from msgspec import Meta

from elcc.settings import Count, Plural, Positive, PPOSettings


class Settings(PPOSettings, frozen=True, kw_only=True):
    players: Annotated[int, Meta(ge=7)]  # with fewer, the wolves win on the first night
    length: Count
    vocabulary: Plural
    width: Count
    reward_scale: Positive
    lines: Count
