from elcc.settings import Count, Plural, Positive, PPOSettings


class Settings(PPOSettings, frozen=True, kw_only=True):
    lexicon_size: Plural
    temperature: Positive
    width: Count
    rollout_steps: Count  # of each environment, per update
    lines: Count
    rollback: bool = True  # see safeguard.py; upstream has nothing like it
