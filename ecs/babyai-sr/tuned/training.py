"""One PPO update of both agents. No gradient crosses the channel."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, noise, ppo, trees
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.system import Curves

from .. import grid, play
from ..grid import World
from ..play import Speech, Step, Table
from .agents import Agents, Receiver, Sender
from .settings import Settings

REPLAYED = 0.8  # the chance that a lost layout is played again
STUCK = grid.TIME_LIMIT // 2  # steps, after which a trained receiver is seldom still on its way
ESCAPE_LAMBDA = 0.99


class Carry(NamedTuple):
    table: Table
    layouts: World  # how each game in progress began
    success: Array  # a running mean
    replaying: Array


def begin(settings: Settings, agents: Agents, key: Array) -> Carry:
    world = grid.layouts(settings.level, key, settings.environments)
    table = play.new_table(world, settings.length, agents.new_memory(settings.environments))
    return Carry(table, world, jnp.zeros(()), jnp.array(False))


def _roll_out(
    settings: Settings, agents: Agents, carry: Carry, key: Array
) -> tuple[Carry, Array, Speech, Step]:
    """Play on. Also gives which games each stretch began, its speech and its steps."""
    stretches, count = (
        settings.rollout_steps // play.stretch_length(settings.interval),
        len(carry.table.won),
    )
    keys = jax.random.split(key, 2 * stretches + 2)
    stock = play.stock(settings.level, keys[0], settings.rollout_steps, settings.interval, count)
    again = carry.replaying & (noise.uniform(keys[1], (stretches, count)) < REPLAYED)

    def stretch(games: tuple[Table, World], inputs: tuple) -> tuple[tuple, tuple]:
        (table, layouts), (fresh, again, speech_key, walk_key) = games, inputs
        over = ~table.going
        layouts = trees.pick(over & (table.won | ~again), fresh, layouts)
        world, memory = trees.pick(over, layouts, table.world), table.memory * table.going[:, None]
        table = play.new_table(world, settings.length, memory)._replace(
            tokens=table.tokens, last_action=jnp.where(over, grid.ACTIONS, table.last_action)
        )
        table, speech = agents.speak(settings, table, speech_key, greedy=False)
        table, steps = agents.walk(settings, table, walk_key)
        return (table, layouts), (over, speech, steps)

    inputs = stock, again, keys[2::2], keys[3::2]
    (table, layouts), (began, speech, steps) = jax.lax.scan(stretch, carry[:2], inputs)
    steps = trees.merged(steps)
    return carry._replace(table=table, layouts=layouts), began, speech, steps


def _last_value(settings: Settings, agents: Agents, table: Table, key: Array) -> Array:
    table, _ = agents.speak(settings, table, key, greedy=False)
    return agents.decide(settings, table, agents.receiver.hear(table.tokens)).value


def update(
    settings: Settings, learner: Learner, carry: Carry, key: Array, progress: Array
) -> tuple[Learner, Carry, Curves]:
    keys, stretch = jax.random.split(key, 4), play.stretch_length(settings.interval)
    first_memory = carry.table.memory
    carry, began, speech, steps = _roll_out(settings, learner.agents, carry, keys[0])
    last_value = _last_value(settings, learner.agents, carry.table, keys[1])

    def advantages(gae_lambda: float) -> Array:
        rewards = steps.reward * settings.reward_scale
        return ppo.advantages(
            rewards, steps.value, last_value, steps.ended, settings.discount, gae_lambda
        )

    advantage = advantages(settings.gae_lambda)
    stuck = carry.replaying & (steps.clock >= STUCK)
    # An escape is rare and takes many steps, so all that led to it gets extra credit.
    escape = settings.escape_weight * stuck * jnp.maximum(advantages(ESCAPE_LAMBDA), 0)
    log_probability = channels.log_probability(steps.logits, steps.action)
    target = advantage + steps.value
    walked = ppo.Experience(log_probability, advantage + escape, target, 1.0 * steps.going)
    # The sender is paid what the receiver expects, and then gains, on reading the message.
    gained = settings.discount * advantages(settings.sender_lambda)
    worth = settings.discount * (steps.value + gained)[::stretch]
    said = ppo.Experience(speech.log_probability, worth - speech.value, worth, 1.0 * speech.spoken)
    weight = jnp.where(carry.replaying, settings.replay_entropy_weight, settings.entropy_weight)

    def receiver_loss(receiver: Receiver, minibatch: tuple, key: Array) -> Array:
        memory, in_time = minibatch[0], trees.swapped(minibatch[1])
        began, tokens, view, action, then_ahead, stuck, experience = in_time
        gates = receiver.gates(view, jnp.repeat(receiver.hear(tokens), stretch, axis=0))
        first = jnp.arange(settings.rollout_steps)[:, None] % stretch == 0
        kept = ~(jnp.repeat(began, stretch, axis=0) & first)

        def recall(memory: Array, inputs: tuple[Array, Array]) -> tuple[Array, Array]:
            memory = receiver.cell.step(memory * inputs[1][:, None], inputs[0])
            return memory, memory

        memories = jax.lax.scan(recall, memory, (gates, kept))[1]
        logits, value = receiver.decide(memories)
        log_probability = channels.log_probability(logits, action)
        # Foreseeing its own next view teaches the receiver what messages say, sooner than reward.
        foreseen = channels.log_probability(receiver.expect(memories, action), then_ahead)
        bonus = weight * channels.entropy(logits) + settings.foresight_weight * foreseen
        # Unlike entropy, this revives actions of probability near 0, such as dropping the key.
        bonus += settings.stuck_weight * stuck * jax.nn.log_softmax(logits).mean(-1)
        return ppo.loss(settings, experience, log_probability, value, bonus)

    def sender_loss(sender: Sender, minibatch: tuple, key: Array) -> Array:
        view, tokens, experience = minibatch
        logits, value = sender(view)
        entropy = channels.entropy(logits).sum(-1)
        share = experience.counted / jnp.maximum(experience.counted.sum(), 1)
        usage = (jax.nn.softmax(logits) * share[:, None, None]).sum(0)
        information = channels.usage_entropy(usage).sum() - entropy
        bonus = settings.sender_entropy_weight * entropy + settings.information_weight * information
        log_probability = channels.log_probability(logits, tokens).sum(-1)
        return ppo.loss(settings, experience, log_probability, value, bonus)

    rate = scheduled_rate(settings, progress)
    sequences = (
        first_memory,
        trees.swapped(
            (began, speech.tokens, steps.view, steps.action, steps.then_ahead, stuck, walked)
        ),
    )
    receiver = ppo.optimise(
        Learner(learner.agents.receiver, learner.moments[1]),
        *(receiver_loss, sequences, keys[2], settings, rate),
    )
    turns = trees.merged((speech.view, speech.tokens, said))
    rate *= settings.sender_learning_rate / settings.learning_rate
    sender = ppo.optimise(
        Learner(learner.agents.sender, learner.moments[0]),
        *(sender_loss, turns, keys[3], settings, rate),
    )

    curves = play.curves(steps)
    running = 0.95 * carry.success + 0.05 * curves["success"]
    # Replaying hard layouts from the start would leave only hard ones, and nothing is learned.
    replaying = carry.replaying | (running > settings.replay_above)
    return (
        Learner(Agents(sender.agents, receiver.agents), (sender.moments, receiver.moments)),
        carry._replace(success=running, replaying=replaying),
        curves,
    )
