"""Every step of every villager is trained, until the villagers win often enough.

Each batch of games gives one gradient step, as upstream's does. The games are fresh, so PPO's
ratio is 1 and its clip has nothing to do.
"""

import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, ppo, trees
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.system import Curves

from .. import werewolf
from ..game import Werewolf
from ..werewolf import Round, Village
from .settings import Settings
from .villager import Villager

JUDGED_GAMES = 1000  # about so many make the win rate that the stop rule sees


class Game(Werewolf):
    settings: Settings

    def begin(self, key: Array) -> tuple[Learner, Array]:
        return Learner.of(Villager(self.settings, key), self.settings), jnp.zeros(())

    def has_finished(self, carry: Array) -> Array:
        return carry > self.settings.stop_at

    def update(
        self, learner: Learner, carry: Array, key: Array, progress: Array, data: None
    ) -> tuple[Learner, Array, Curves]:
        settings = self.settings
        village, rounds = werewolf.play(settings, learner.agents, key, settings.environments)
        gradients = jax.grad(self.objective)(learner.agents, village, rounds)
        learner = learner.improved(gradients, settings, scheduled_rate(settings, progress))
        success = werewolf.villagers_won(village).mean()
        win_rate = carry + (success - carry) * min(1, settings.environments / JUDGED_GAMES)
        return learner, win_rate, {"success": success}

    def objective(self, villager: Villager, village: Village, rounds: Round) -> Array:
        settings, turns = self.settings, (rounds.night_talk, rounds.day_talk, rounds.day_vote)
        (games, seats), days = village.wolf.shape, len(rounds.day_vote.acted)

        def in_time(*steps: Array) -> Array:
            """Each step's [round, game, ...] as one [time, game, ...]."""
            return trees.merged(jnp.stack(steps, axis=1))

        acted = in_time(*(turn.acted for turn in turns)) & ~village.wolf
        # Most seats are idle at any time, so the network runs on the decisions alone.
        most = games * _most_decisions(seats)
        places = jnp.nonzero(acted.ravel(), size=most, fill_value=acted.size - 1)[0]
        counted, moment = jnp.arange(most) < acted.sum(), places // seats

        def by_moment(*steps: Array) -> Array:
            return trees.merged(in_time(*steps))[moment]

        def by_decision(*steps: Array) -> Array:
            return jax.lax.collapse(in_time(*steps), 0, 3)[places]

        seen = [villager.observe(trees.merged(turn.view)) for turn in turns]
        seen = jax.tree.map(lambda part: part.reshape(days, games, -1), seen)
        shared, suspicion = jax.tree.map(by_moment, *seen)
        choice = villager.choose(shared, suspicion, places % seats)
        prey = rounds.night_talk.view.alive & ~village.wolf
        allowed = by_moment(prey, rounds.day_talk.view.alive, rounds.day_vote.view.alive)
        logits = jnp.where(allowed, choice.target_logits, channels.BARRED)
        targets = by_decision(*(turn.targets for turn in turns))
        chosen, entropy = channels.log_probability(logits, targets), channels.entropy(logits)
        if not settings.muted:
            signals = by_decision(*(turn.signals for turn in turns))
            chosen += channels.log_probability(choice.signal_logits, signals).sum(-1)
            entropy += channels.entropy(choice.signal_logits).sum(-1)

        value = jnp.zeros(acted.size).at[places].add(counted * jax.lax.stop_gradient(choice.value))
        value, last = value.reshape(acted.shape), jnp.cumsum(acted[::-1], axis=0)[::-1] <= 1
        # A death by night follows the victim's night talk. On the first night it has had none.
        reward = in_time(rounds.night_kill.reward, rounds.day_talk.reward, rounds.day_vote.reward)
        reward = acted * (reward + last * werewolf.final_reward(village)[:, None])
        advantage = ppo.advantages(
            reward, value, 0 * value[0], last, settings.discount, settings.gae_lambda
        )
        advantage, target = advantage.ravel()[places], (advantage + value).ravel()[places]
        error = settings.value_weight * (choice.value - target) ** 2
        return (error - advantage * chosen - settings.entropy_weight * entropy).mean(where=counted)


def _most_decisions(players: int) -> int:
    """That villagers make in one game, given that one of them dies every night."""
    villagers = players - werewolf.wolves(players)
    living = [max(villagers - night, 0) for night in range(werewolf.rounds(players))]
    return sum(3 * count - 1 for count in living) - villagers
