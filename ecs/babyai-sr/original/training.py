"""One PPO update of both agents. No gradient crosses the channel."""

from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, ppo, trees
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.normalisation import BatchNorm
from elcc.engine.recomputing import products_kept
from elcc.engine.system import Curves

from .. import grid, play, views
from ..grid import World
from ..play import Speech, Step, Table
from .agents import Agent, Agents, State, as_heard
from .settings import Settings


class Stretch(NamedTuple):
    began: Array  # whether a game began with it
    mission: Array
    said_before: Array
    speech: Speech


class Turns(NamedTuple):
    """One agent's share of a rollout. Arrays are [game, ...] and then by stretch or by turn."""

    began: Array
    mission: Array | None
    message: Array
    view: Array
    choice: Array
    experience: ppo.Experience


def begin(settings: Settings, agents: Agents, key: Array) -> Table:
    world = grid.layouts(settings.level, key, settings.environments)
    return play.new_table(world, settings.length, agents.new_memory(settings.environments))


def _roll_out(
    settings: Settings, agents: Agents, table: Table, key: Array
) -> tuple[Table, Stretch, Step]:
    steps, count = settings.rollout_steps, settings.environments
    keys = jax.random.split(key, 2 * steps // play.stretch_length(settings.interval) + 1)

    def stretch(table: Table, inputs: tuple[World, Array, Array]) -> tuple[Table, tuple]:
        (fresh, speech_key, walk_key), over = inputs, ~table.going
        memory = trees.pick(over[:, None], agents.new_memory(count), table.memory)
        new = play.new_table(trees.pick(over, fresh, table.world), settings.length, memory)
        table, speech = agents.speak(settings, new._replace(tokens=table.tokens), speech_key, False)
        table, walked = agents.walk(settings, table, walk_key)
        return table, (Stretch(over, views.mission(new.world), memory.said - 1, speech), walked)

    stock = play.stock(settings.level, keys[0], steps, settings.interval, count)
    table, (stretches, walked) = jax.lax.scan(stretch, table, (stock, keys[1::2], keys[2::2]))
    return table, stretches, trees.merged(walked)


def objective(
    settings: Settings, agent: Agent, state: State, turns: Turns, entropy_weight: float
) -> tuple[Array, list[BatchNorm]]:
    """The agent's loss, and its normalisations with this batch's statistics taken in."""
    (games, count), norms = turns.experience.counted.shape, list(agent.norms)
    counted = turns.experience.counted.ravel()

    def normalise(number: int, features: Array) -> Array:
        features, norms[number] = agent.norms[number].in_training(features, counted)
        return features

    condition = agent.condition(*trees.merged((turns.mission, turns.message)))
    gates = agent.gates(trees.merged(turns.view), condition, normalise).reshape(games, count, -1)
    each = count // turns.began.shape[1]
    kept = ~(jnp.repeat(turns.began, each, axis=1) & (jnp.arange(count) % each == 0))

    @products_kept
    def recall(state: State, inputs: tuple[Array, Array, Array]) -> tuple[State, Array]:
        gates, kept, acts = inputs
        state = jax.tree.map(lambda part: part * kept[:, None], state)
        after = agent.memory.step(state, gates)
        return trees.pick(acts[:, None], after, state), after[0]

    inputs = trees.swapped((gates, kept, turns.experience.counted > 0))
    thoughts = trees.merged(trees.swapped(jax.lax.scan(recall, state, inputs)[1]))
    choice, experience = trees.merged((turns.choice, turns.experience))
    logits, value = agent.logits(settings, thoughts, normalise), agent.critic(thoughts)[:, 0]
    chosen = channels.log_probability(logits, choice).reshape(len(value), -1).sum(-1)
    bonus = entropy_weight * channels.entropy(logits).reshape(len(value), -1).sum(-1)
    return ppo.loss(settings, experience, chosen, value, bonus, settings.value_clip), norms


def update(
    settings: Settings, learner: Learner, table: Table, key: Array, progress: Array
) -> tuple[Learner, Table, Curves]:
    agents, keys, memory = learner.agents, jax.random.split(key, 3), table.memory
    table, stretches, steps = _roll_out(settings, agents, table, keys[0])
    then, _ = agents.speak(settings, table, keys[1], False)
    last_value = agents.decide(settings, then, agents.hear(settings, then)).value

    def advantages(gae_lambda: float) -> Array:
        rewards = steps.reward * settings.reward_scale
        return ppo.advantages(
            rewards, steps.value, last_value, steps.ended, settings.discount, gae_lambda
        )

    advantage, speech = advantages(settings.gae_lambda), stretches.speech
    chosen = channels.log_probability(steps.logits, steps.action)
    walked = ppo.Experience(chosen, advantage, advantage + steps.value, 1.0 * steps.going)
    # The sender is paid what the receiver expects, and then gains, on reading the message.
    # A lower lambda would pay it for raising hopes.
    gained = settings.sender_lambda * advantages(settings.sender_lambda)
    worth = settings.discount * (steps.value + gained)[:: play.stretch_length(settings.interval)]
    said = ppo.Experience(speech.log_probability, worth - speech.value, worth, 1.0 * speech.spoken)

    def improved(own: Learner, state: State, turns: Turns, weight: float, rate: Array) -> Learner:
        def loss(agent: Agent, minibatch: tuple, key: Array) -> tuple[Array, list[BatchNorm]]:
            state, turns, slots = minibatch
            loss, norms = objective(settings, agent, state, turns, weight)
            # The mean is over both agents' turns, so a sender that seldom speaks weighs little.
            return loss * turns.experience.counted.sum() / slots.sum(), norms

        by_game = state, trees.swapped(turns), steps.going.sum(0) + speech.spoken.sum(0)
        return ppo.optimise(own, loss, by_game, keys[2], settings, rate, with_statistics)

    began, rate = stretches.began, scheduled_rate(settings, progress)
    sender = improved(
        Learner(agents.sender, learner.moments[0]),
        memory.sender,
        Turns(began, None, stretches.said_before, speech.view, speech.tokens, said),
        settings.sender_entropy_weight,
        rate * settings.sender_learning_rate / settings.learning_rate,
    )
    heard = as_heard(settings, speech.tokens)
    receiver = improved(
        Learner(agents.receiver, learner.moments[1]),
        memory.receiver,
        Turns(began, stretches.mission, heard, steps.view, steps.action, walked),
        settings.entropy_weight,
        rate,
    )
    learner = Learner(Agents(sender.agents, receiver.agents), (sender.moments, receiver.moments))
    return learner, table, play.curves(steps)


def with_statistics(agent: Agent, norms: list[BatchNorm]) -> Agent:
    updated = [own.with_statistics(new) for own, new in zip(agent.norms, norms, strict=True)]
    return eqx.tree_at(lambda agent: agent.norms, agent, updated)
