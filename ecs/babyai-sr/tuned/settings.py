from elcc.settings import Count, Plural, Positive, PPOSettings, Share, Weight

from ..levels import Level


class Settings(PPOSettings, frozen=True, kw_only=True):
    level: Level
    interval: Count  # the sender speaks before steps 0, interval, 2 * interval, ...
    length: Count
    vocabulary: Plural
    lines: Count
    sender_width: Count
    receiver_width: Count
    rollout_steps: Count
    reward_scale: Positive
    sender_learning_rate: Positive
    sender_lambda: Share
    sender_entropy_weight: Weight
    information_weight: Weight  # the sender's bonus for messages that depend on what it sees
    foresight_weight: Weight  # on the receiver's prediction of its next view
    replay_above: Share  # the success from which lost layouts are played again
    replay_entropy_weight: Weight
    # From then on, in the second half of a game:
    stuck_weight: Weight = 0.0  # the receiver's bonus for trying every action
    escape_weight: Weight = 0.0  # on whatever turns out better than expected

    def __post_init__(self) -> None:
        if self.rollout_steps % 4:
            raise ValueError("rollout_steps must be a multiple of 4")
        if self.environments % self.minibatches:
            raise ValueError("environments must be a multiple of minibatches")
