from elcc.settings import AttributeSettings, Positive


class Settings(AttributeSettings, frozen=True, kw_only=True):
    first_temperature: Positive
    last_temperature: Positive
