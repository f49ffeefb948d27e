from elcc.settings import AttributeSettings, Positive, Share


class Settings(AttributeSettings, frozen=True, kw_only=True):
    temperature: Positive
    hard_share: Share  # of training tokens that are sent one-hot
