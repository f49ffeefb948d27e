from elcc.engine import split_sizes
from elcc.engine.attributes_original_settings import GumbelSettings
from elcc.settings import Count


class Settings(GumbelSettings, frozen=True, kw_only=True):
    distractors: Count

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.distractors >= self.values**self.attributes:
            raise ValueError("distractors must be fewer than the items")
        split_sizes.check(self, needed=self.distractors + 1)
