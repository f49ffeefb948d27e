from elcc.settings import Count, Positive, Share, Weight

from ..common_settings import CommonSettings


class Settings(CommonSettings, frozen=True, kw_only=True):
    sender_width: Count
    receiver_width: Count
    reward_scale: Positive
    sender_lambda: Share
    information_weight: Weight  # the sender's bonus for messages that depend on what it sees
    foresight_weight: Weight  # on the receiver's prediction of its next view
    replay_above: Share  # the success from which lost layouts are played again
    replay_entropy_weight: Weight
    # From then on, in the second half of a game:
    stuck_weight: Weight = 0.0  # the receiver's bonus for trying every action
    escape_weight: Weight = 0.0  # on whatever turns out better than expected
