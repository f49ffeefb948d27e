"""One speaker outlives its listeners. All learn by REINFORCE, with no baseline."""

from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, noise
from elcc.engine.batches import Played
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.naming import Agent, Naming
from elcc.engine.system import Curves

from .settings import Settings

Games = tuple[Array, Array, Array]  # targets, candidates, and the targets' places
SAMPLE, GREEDY = channels.discrete(False), channels.discrete(True)


class Game(Naming):
    settings: Settings

    def features(self, sight: Array) -> Array:
        return sight

    def first_content(self, features: Array) -> Array:
        return jnp.zeros_like(features)

    def tested(self, receiver: Agent, tokens: Array) -> Array:
        """The listeners take the games in turn."""
        games = jnp.arange(tokens.shape[1])
        logits = jax.vmap(self.rate, (0, None))(receiver, tokens)
        return logits[games % len(logits), games]

    def new_listeners(self, key: Array, count: int) -> Learner:
        return jax.vmap(self.new_listener)(jax.random.split(key, count))

    def begin(self, key: Array) -> tuple[Learner, tuple[Array, Array]]:
        keys = jax.random.split(key)
        listeners = self.new_listeners(keys[1], self.settings.listeners)
        learner = Learner.joined(sender=self.new_speaker(keys[0]), receiver=listeners)
        return learner, self.split(self.settings.objects)

    def deal(self, key: Array, split: tuple[Array, Array]) -> Games:
        (seen, held_out), keys = split, jax.random.split(key)
        targets = seen[noise.integers(keys[0], (self.settings.batch,), len(seen))]
        return targets, *self.candidates(keys[1], targets, held_out)

    def listening(
        self, listener: Agent, tokens: Array, games: Games, key: Any, emit: Any, bonus: Any
    ) -> tuple[Array, Array]:
        """One listener's loss, and its rewards."""
        logits = jnp.take_along_axis(self.rate(listener, tokens), games[1], 1)
        choice = emit(key, logits)[1]
        reward = (choice == games[2]).astype(float)
        gain = reward * channels.log_probability(logits, choice) + bonus * channels.entropy(logits)
        return -gain.mean(), reward

    def objective(
        self, agents: dict, games: Games, keys: tuple[Any, Any], emit: channels.Emit
    ) -> tuple[Array, Curves]:
        """`keys` are those of each token, and of each listener."""
        message, settings = self.speak(agents["sender"], games[0], keys[0], emit), self.settings
        losses, rewards = jax.vmap(
            lambda listener, key: self.listening(
                listener, message.tokens, games, key, emit, settings.receiver_entropy_weight
            )
        )(agents["receiver"], keys[1])
        entropy = channels.entropy(message.logits).sum(0)
        gain = rewards.mean(0) * channels.log_probability(message.logits, message.tokens).sum(0)
        loss = losses.sum() - (gain + settings.sender_entropy_weight * entropy).mean()
        return loss, {"success": rewards.mean(), "sender_entropy": entropy.mean()}

    def update(
        self, learner: Learner, carry: tuple[Array, Array], key: Array, progress: Array, data: None
    ) -> tuple[Learner, tuple[Array, Array], Curves]:
        """A lifetime, from just after a reset to just before the next."""
        settings, rate = self.settings, scheduled_rate(self.settings, progress)
        terms = settings.listeners if settings.reset == "staggered" else 1
        leaving = settings.listeners // terms

        def batch(learner: Learner, key: Array) -> tuple[Learner, Curves]:
            keys = jax.random.split(key, 1 + settings.length + settings.listeners)
            own = keys[1 : 1 + settings.length], keys[1 + settings.length :]
            gradients, curves = jax.grad(self.objective, has_aux=True)(
                learner.agents, self.deal(keys[0], carry), own, SAMPLE
            )
            listeners = jax.vmap(lambda one, own: one.improved(own, settings, rate))(
                learner.part("receiver"), gradients["receiver"]
            )
            speaker = learner.part("sender").improved(gradients["sender"], settings, rate)
            return Learner.joined(sender=speaker, receiver=listeners), curves

        def term(learner: Learner, key: Array) -> tuple[Learner, Curves]:
            keys = jax.random.split(key, 1 + settings.lifetime // terms)
            if settings.reset != "never":
                # The oldest listener comes first. Upstream also clears the speaker's optimiser.
                listeners = jax.tree.map(
                    lambda old, new: jnp.concatenate([old[leaving:], new]),
                    learner.part("receiver"),
                    self.new_listeners(keys[0], leaving),
                )
                speaker = Learner.of(learner.agents["sender"], settings)
                learner = Learner.joined(sender=speaker, receiver=listeners)
            return jax.lax.scan(batch, learner, keys[1:])

        learner, curves = jax.lax.scan(term, learner, jax.random.split(key, terms))
        return learner, carry, jax.tree.map(jnp.mean, curves)

    @eqx.filter_jit
    def teachability(self, speaker: Agent, key: Array) -> Array:
        """The mean success of new listeners while they learn the speaker's greedy language."""
        settings, keys = self.settings, jax.random.split(key)
        language = self.say({"sender": speaker}, jnp.arange(settings.objects), key, True)
        split, rate = self.split(settings.objects), jnp.asarray(settings.learning_rate)

        def lesson(pupil: Learner, key: Array) -> tuple[Learner, Array]:
            games = self.deal(key, split)
            gradients, reward = jax.grad(self.listening, has_aux=True)(
                pupil.agents,
                language[games[0]].T,
                games,
                key,
                GREEDY,
                settings.pupil_entropy_weight,
            )
            return pupil.improved(gradients, settings, rate), reward.mean()

        pupils = self.new_listeners(keys[0], settings.pupils)
        lessons = jax.random.split(keys[1], (settings.lessons, settings.pupils))
        return jax.lax.scan(jax.vmap(lesson), pupils, lessons)[1].mean()

    def own_scores(self, agents: dict, played: Played, key: Array, greedy: bool) -> dict[str, Any]:
        return {"teachability": self.teachability(agents["sender"], key)}
