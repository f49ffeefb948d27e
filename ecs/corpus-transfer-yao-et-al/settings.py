from typing import Annotated

from msgspec import Meta

from elcc.settings import CandidateSettings, Positive


class Settings(CandidateSettings, frozen=True, kw_only=True):
    vocabulary: Annotated[int, Meta(ge=5)]
    temperature: Positive
    straight_through: bool
    training_share: Annotated[float, Meta(gt=0, le=1)]  # of the source's training images
