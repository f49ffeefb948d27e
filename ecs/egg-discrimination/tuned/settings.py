from elcc.engine import split_sizes
from elcc.settings import AttributeSettings, Count, Weight


class Settings(AttributeSettings, frozen=True, kw_only=True):
    distractors: Count
    attempts: Count  # messages sampled for each training item
    entropy_weight: Weight

    def __post_init__(self) -> None:
        if self.distractors >= min(self.values**self.attributes, self.batch):
            raise ValueError("distractors must be fewer than both the items and the batch")
        split_sizes.check(self, needed=self.distractors + 1)
