from elcc.settings import CandidateSettings, Count, Weight


class Settings(CandidateSettings, frozen=True, kw_only=True):
    senders: Count
    receivers: Count
    projection: Count  # the width of the space in which messages and images are compared
    attempts: Count  # messages sampled for each training image
    entropy_weight: Weight
    lines: Count
