from typing import Annotated

from msgspec import Meta

from elcc.settings import CandidateSettings, Count, Positive, Share


class Settings(CandidateSettings, frozen=True, kw_only=True):
    vocabulary: Annotated[int, Meta(ge=5)]
    receiver_embedding: Count
    temperature: Positive
    hard_share: Share  # of training tokens that are sent one-hot
    training_share: Annotated[float, Meta(gt=0, le=1)]  # of the source's training images
