from elcc.settings import AttributeSettings, Positive


class Settings(AttributeSettings, frozen=True, kw_only=True):
    first_temperature: Positive
    last_temperature: Positive
    first_hard_share: float
    last_hard_share: float
    impatience: float
    fade: float
    entropy_weight: float
