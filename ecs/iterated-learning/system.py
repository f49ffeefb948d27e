"""Each generation imitates a sample of the last one's language, and then plays with it."""

import math

import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, noise, trees
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.naming import Agent, Naming
from elcc.engine.system import Curves

from .settings import Settings

Split = tuple[Array, Array]  # the objects of training, and whether each object is held out
SAMPLE = channels.discrete(False)


class Game(Naming):
    settings: Settings

    def features(self, sight: Array) -> Array:
        return jax.nn.relu(sight)

    def first_content(self, features: Array) -> Array:
        return features

    def begin(self, key: Array) -> tuple[Learner, Split]:
        keys = jax.random.split(key)
        agents = {"sender": self.new_speaker(keys[0]), "receiver": self.new_listener(keys[1])}
        return Learner.joined(**agents), self.split(self.settings.objects)

    def objective(
        self,
        agents: dict,
        targets: Array,
        among: tuple[Array, Array],
        keys: Array,
        emit: channels.Emit,
    ) -> tuple[Array, Array]:
        """The loss of a game on each target, and its rewards."""
        settings, (candidates, place) = self.settings, among
        message = self.speak(agents["sender"], targets, keys, emit)
        logits = jnp.take_along_axis(self.rate(agents["receiver"], message.tokens), candidates, 1)
        reward = (logits.argmax(1) == place).astype(float)
        said = channels.log_probability(message.logits, message.tokens).sum(0)
        chose = channels.log_probability(logits, logits.argmax(1))
        if settings.softmax_over == "games":
            chose = jax.nn.log_softmax(logits.max(1))
        # Upstream's bonus is for the last token alone.
        bonus = settings.sender_entropy_weight * channels.entropy(message.logits[-1])
        bonus += settings.receiver_entropy_weight * channels.entropy(logits)
        return -(reward * (said + chose) + bonus).mean(), reward

    def transmit(self, agents: dict, split: Split, key: Array) -> tuple[Array, Array]:
        """Objects, and their messages [length, pair]. One that fails is replaced by noise."""
        settings, keys = self.settings, jax.random.split(key, 3 + self.settings.length)
        targets = split[0][noise.integers(keys[0], (settings.taught_pairs,), len(split[0]))]
        candidates, place = self.candidates(keys[1], targets, split[1])
        tokens = self.speak(agents["sender"], targets, keys[3:], SAMPLE).tokens
        logits = jnp.take_along_axis(self.rate(agents["receiver"], tokens), candidates, 1)
        random = noise.integers(keys[2], tokens.shape, settings.vocabulary)
        return targets, jnp.where(logits.argmax(1) == place, tokens, random)

    def imitation_loss(
        self, speaker: Agent, targets: Array, taught: Array, keys: Array, emit: channels.Emit
    ) -> Array:
        """The speaker is fed its own tokens, not the taught ones."""
        logits = self.speak(speaker, targets, keys, emit).logits
        return -channels.log_probability(logits, taught).mean()

    def successor(self, agents: dict, split: Split, key: Array, rate: Array) -> Learner:
        settings, keys = self.settings, jax.random.split(key, 3)
        targets, tokens = self.transmit(agents, split, keys[0])

        def imitate(speaker: Learner, keys: Array) -> tuple[Learner, None]:
            pair = noise.integers(keys[0], (1,), settings.taught_pairs)
            gradients = jax.grad(self.imitation_loss)(
                speaker.agents, targets[pair], tokens[:, pair], keys[1:], SAMPLE
            )
            return speaker.improved(gradients, settings, rate), None

        steps = jax.random.split(keys[1], (settings.imitation, 1 + settings.length))
        return jax.lax.scan(imitate, self.new_speaker(keys[2]), steps)[0]

    def practise(
        self, learner: Learner, who: list[str], steps: int, split: Split, key: Array, rate: Array
    ) -> tuple[Learner, Array]:
        """Games on all the objects of training, from which the agents named in `who` learn."""
        settings, keys = self.settings, jax.random.split(key)
        deals = jax.random.split(keys[0], math.ceil(steps / settings.redraw))
        candidates, places = jax.lax.map(lambda deal: self.candidates(deal, *split), deals)

        def step(learner: Learner, inputs: tuple[Array, Array]) -> tuple[Learner, Array]:
            among = candidates[inputs[0]], places[inputs[0]]
            gradients, reward = jax.grad(self.objective, has_aux=True)(
                learner.agents, split[0], among, inputs[1], SAMPLE
            )
            parts = {name: learner.part(name) for name in learner.agents}
            parts |= {name: parts[name].improved(gradients[name], settings, rate) for name in who}
            return Learner.joined(**parts), reward.mean()

        words = jax.random.split(keys[1], (steps, settings.length))
        return jax.lax.scan(step, learner, (jnp.arange(steps) // settings.redraw, words))

    def update(
        self, learner: Learner, carry: Split, key: Array, progress: Array, data: None
    ) -> tuple[Learner, Split, Curves]:
        """A generation."""
        settings, keys = self.settings, jax.random.split(key, 4)
        speaker, listener = learner.part("sender"), learner.part("receiver")
        rate = scheduled_rate(settings, progress)
        if settings.new_speaker:
            successor = self.successor(learner.agents, carry, keys[0], rate)
            speaker = trees.pick(progress * settings.updates < 1, speaker, successor)
        if settings.new_listener:
            listener = self.new_listener(keys[1])
        learner = Learner.joined(sender=speaker, receiver=listener)
        learner, _ = self.practise(learner, ["receiver"], settings.listening, carry, keys[2], rate)
        both = ["sender", "receiver"]
        learner, won = self.practise(learner, both, settings.playing, carry, keys[3], rate)
        return learner, carry, {"success": won.mean()}
