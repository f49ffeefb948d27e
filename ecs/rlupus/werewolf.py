"""The rules of Werewolf, with scripted wolves. Arrays are [game, seat, ...]."""

import math
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, noise

from .settings import Settings

NIGHT_TALK, NIGHT_KILL, DAY_TALK, DAY_VOTE = range(4)
LAST_DAY = 9
VICTORY, DEATH, DISCORD = 25.0, -5.0, -1.0


class View(NamedTuple):
    """What every listener is shown after a step; a player also knows its own seat."""

    day: Array
    phase: Array
    alive: Array
    signals: Array  # [game, seat, length]; -1 for seats that did not act
    targets: Array


class Choice(NamedTuple):
    """What the player in each seat would do, were it a villager."""

    target_logits: Array  # [game, seat, seat]
    signal_logits: Array  # [game, 1, length, vocabulary]: the same for every seat
    value: Array


class Turn(NamedTuple):
    view: View  # what the villagers acted on
    acted: Array
    signals: Array
    targets: Array
    log_probability: Array
    value: Array
    reward: Array
    died: Array


class Village(NamedTuple):
    wolf: Array
    alive: Array
    going: Array  # [game]
    view: View  # what the last day's vote showed
    awake: Array  # who speaks as night falls


def wolves(players: int) -> int:
    return math.isqrt(players)


def rounds(players: int) -> int:
    """The most nights that a game can last: one wolf, and the villagers dying two a round."""
    return min(LAST_DAY, (players - 1) // 2)


def play(
    settings: Settings,
    villager: Callable[[View], Choice],
    key: Array,
    games: int,
    greedy: bool = False,
    scrambled: Array | bool = False,
) -> tuple[Village, Turn]:
    """Whole games: how they ended, and their turns [round, step, game, seat, ...]."""
    seats = settings.players
    keys = jax.random.split(key, rounds(seats) + 1)
    wolf = noise.permutation(keys[0], (games, seats)) < wolves(seats)
    everyone, nobody = jnp.ones_like(wolf), jnp.zeros_like(wolf)
    silence = jnp.full((games, seats, settings.length), -1), jnp.full((games, seats), -1)

    def act(key: Array, view: View, acted: Array, wolves_may: Array, others_may: Array) -> Turn:
        """One simultaneous step. Wolves say noise, and name any seat they may."""
        keys = jax.random.split(key, 4)
        choice = villager(view)
        logits = jnp.where(others_may[:, None], choice.target_logits, channels.BARRED)
        targets = noise.categorical(keys[0], logits)
        shape = (*silence[0].shape, settings.vocabulary)
        _, signals = channels.discrete(greedy)(keys[1], jnp.broadcast_to(choice.signal_logits, shape))
        log_probability = channels.log_probability(logits, targets)
        log_probability += channels.log_probability(choice.signal_logits, signals).sum(-1)
        howls = noise.integers(keys[2], signals.shape, settings.vocabulary)
        prey = noise.among(keys[3], jnp.broadcast_to(wolves_may[:, None], logits.shape))
        signals = jnp.where(acted[..., None], jnp.where(wolf[..., None], howls, signals), -1)
        targets = jnp.where(acted, jnp.where(wolf, prey, targets), -1)
        reward = jnp.zeros(wolf.shape)
        return Turn(view, acted, signals, targets, log_probability, choice.value, reward, nobody)

    def lynch(key: Array, turn: Turn, going: Array) -> Turn:
        """The plurality's target dies."""
        votes = jax.nn.one_hot(turn.targets, seats).sum(1)
        victim = noise.among(key, votes == votes.max(-1, keepdims=True))[:, None]
        died = (jnp.arange(seats) == victim) & going[:, None]
        reward = DEATH * died + DISCORD * (turn.acted & (turn.targets != victim))
        return turn._replace(died=died, reward=reward)

    def heard(key: Array, talk: Turn) -> Array:
        """The day's talk as shown. Scrambled, it is what those seats would say in another game."""
        elsewhere = channels.scramble(act(key, talk.view, everyone, everyone, everyone).signals)
        return jnp.where(scrambled & talk.acted[..., None], elsewhere, talk.signals)

    def day_and_night(village: Village, inputs: tuple[Array, Array]) -> tuple[Village, Turn]:
        day, keys = inputs[0], jax.random.split(inputs[1], 7)
        alive, going = village.alive, village.going
        prey = alive & ~wolf
        anyone = jnp.where(day == 0, everyone, alive)
        night = act(keys[0], village.view, village.awake & going[:, None], anyone, prey)
        hunters = alive & wolf & going[:, None]
        kill = lynch(keys[1], act(keys[2], village.view, hunters, prey, prey), going)
        speakers, alive = alive, alive & ~kill.died
        going &= _undecided(wolf, alive)

        # Villagers are shown nothing of what was said or named at night.
        view = View(day, jnp.array(NIGHT_KILL), alive, *silence)
        talk = act(keys[3], view, speakers & going[:, None], alive, alive)
        signals = talk.signals if scrambled is False else heard(keys[4], talk)
        view = View(day, jnp.array(DAY_TALK), alive, signals, talk.targets)
        vote = lynch(keys[5], act(keys[6], view, alive & going[:, None], alive, alive), going)
        voters, alive = alive, alive & ~vote.died
        going &= _undecided(wolf, alive)

        view = View(day + 1, jnp.array(DAY_VOTE), alive, vote.signals, vote.targets)
        turns = jax.tree.map(lambda *steps: jnp.stack(steps), night, kill, talk, vote)
        return Village(wolf, alive, going, view, voters), turns

    dusk = View(jnp.array(0), jnp.array(NIGHT_TALK), everyone, *silence)
    first = Village(wolf, everyone, jnp.ones(games, bool), dusk, wolf)
    return jax.lax.scan(day_and_night, first, (jnp.arange(rounds(seats)), keys[1:]))


def _undecided(wolf: Array, alive: Array) -> Array:
    pack = (wolf & alive).sum(-1)
    return (pack > 0) & (pack < (~wolf & alive).sum(-1))


def villagers_won(village: Village) -> Array:
    return ~(village.wolf & village.alive).any(-1)


def final_reward(village: Village) -> Array:
    """Each villager's, dead or alive. A game that was cut off pays nothing."""
    return jnp.where(village.going, 0, jnp.where(villagers_won(village), VICTORY, -VICTORY))
