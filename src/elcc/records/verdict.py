"""Whether a run's corpus is a working language."""

from collections.abc import Mapping

NEAR_CHANCE = 0.1  # of the way from chance to perfect play
LEAST_HARM = 0.05  # that scrambling the messages must do


def flags(
    scores: Mapping[str, float], progress: Mapping[str, float], solved_at: float | None
) -> dict[str, bool]:
    """Each flag that the scores can decide.

    `progress` has `success`, `success_scrambled` and `chance` by the measure that best shows
    learning in this game. Without `solved_at`, a game is solved halfway from chance to 1.
    """
    found, value = {}, progress["success"]
    if (chance := progress.get("chance")) is not None:
        found["near_chance"] = value < chance + NEAR_CHANCE * (1 - chance)
    if (scrambled := progress.get("success_scrambled")) is not None:
        found["dead_channel"] = value - scrambled < LEAST_HARM
    if solved_at is None:
        solved_at = (1 + scores.get("chance", 0)) / 2
    return found | {"unsolved": scores["success"] < solved_at}
