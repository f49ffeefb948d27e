from elcc.settings import CandidateSettings, Count, Weight


class Settings(CandidateSettings, frozen=True, kw_only=True):
    senders: Count
    receivers: Count
    attempts: Count  # messages sampled for each training image
    entropy_weight: Weight  # at the start; it falls to 0
    lines: Count
