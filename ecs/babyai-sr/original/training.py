"""One PPO update of both agents. No gradient crosses the channel."""

from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, ppo, trees
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.normalisation import BatchNorm
from elcc.engine.system import Curves

from .. import grid, play, views
from ..grid import World
from ..play import Speech, Step, Table
from .agents import Agent, Agents, State
from .settings import Settings


class Stretch(NamedTuple):
    began: Array  # whether a game began with it
    mission: Array
    said_before: Array
    speech: Speech


class Turns(NamedTuple):
    """One agent's share of a rollout. Arrays are [game, ...] and then by stretch or by turn."""

    state: State  # as the rollout began
    began: Array
    mission: Array | None
    message: Array
    view: Array
    choice: Array
    experience: ppo.Experience
    slots: Array  # the turns of both agents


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
    settings: Settings, agent: Agent, turns: Turns, entropy_weight: float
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

    def recall(state: State, inputs: tuple[Array, Array, Array]) -> tuple[State, Array]:
        gates, kept, acts = inputs
        state = jax.tree.map(lambda part: part * kept[:, None], state)
        after = agent.memory.step(state, gates)
        return trees.pick(acts[:, None], after, state), after[0]

    inputs = trees.swapped((gates, kept, turns.experience.counted > 0))
    thoughts = trees.merged(jax.lax.scan(recall, turns.state, inputs)[1])
    choice, experience = trees.merged(trees.swapped((turns.choice, turns.experience)))
    logits, value = agent.policy(thoughts), agent.critic(thoughts)[:, 0]
    chosen = channels.log_probability(logits, choice).reshape(len(value), -1).sum(-1)
    bonus = entropy_weight * channels.entropy(logits).reshape(len(value), -1).sum(-1)
    loss = ppo.loss(settings, experience, chosen, value, bonus, settings.value_clip)
    # Upstream averages over both agents' turns, so a sender that seldom speaks weighs little.
    return loss * counted.sum() / turns.slots.sum(), norms


def update(
    settings: Settings, learner: Learner, table: Table, key: Array, progress: Array
) -> tuple[Learner, Table, Curves]:
    agents, keys, memory = learner.agents, jax.random.split(key, 3), table.memory
    table, stretches, steps = _roll_out(settings, agents, table, keys[0])
    then, _ = agents.speak(settings, table, keys[1], False)
    condition = agents.hear(settings, views.mission(then.world), then.tokens)
    last_value = agents.decide(settings, then, condition).value

    rewards, speech = steps.reward * settings.reward_scale, stretches.speech
    advantage = ppo.advantages(
        rewards, steps.value, last_value, steps.ended, settings.discount, settings.gae_lambda
    )
    chosen = channels.log_probability(steps.logits, steps.action)
    walked = ppo.Experience(chosen, advantage, advantage + steps.value, 1.0 * steps.going)
    # The sender is paid what the receiver expects, and then gains, on reading the message.
    worth = settings.discount * (steps.value + settings.gae_lambda * advantage)
    worth = worth[:: play.stretch_length(settings.interval)]
    said = ppo.Experience(speech.log_probability, worth - speech.value, worth, 1.0 * speech.spoken)
    slots = steps.going.sum(0) + speech.spoken.sum(0)

    def improved(agent: Agent, side: int, state: State, weight: float, *timed: object) -> Learner:
        return ppo.optimise(
            Learner(agent, learner.moments[side]),
            lambda agent, turns, _: objective(settings, agent, turns, weight),
            Turns(state, *trees.swapped((stretches.began, *timed)), slots),  # type: ignore[arg-type]
            *(keys[2], settings, scheduled_rate(settings, progress)),
            keep=_with_statistics,
        )

    sender = improved(
        *(agents.sender, 0, memory.sender, settings.sender_entropy_weight),
        *(None, stretches.said_before, speech.view, speech.tokens, said),
    )
    heard = 0 * speech.tokens - 1 if settings.muted else speech.tokens
    receiver = improved(
        *(agents.receiver, 1, memory.receiver, settings.entropy_weight),
        *(stretches.mission, heard, steps.view, steps.action, walked),
    )
    learner = Learner(Agents(sender.agents, receiver.agents), (sender.moments, receiver.moments))
    return learner, table, play.curves(steps)


def _with_statistics(agent: Agent, norms: list[BatchNorm]) -> Agent:
    updated = [own.with_statistics(new) for own, new in zip(agent.norms, norms, strict=True)]
    return eqx.tree_at(lambda agent: agent.norms, agent, updated)
