"""The rules of Werewolf, with scripted wolves. Arrays are [game, seat, ...]."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import channels, noise

NIGHT_TALK, NIGHT_KILL, DAY_TALK, DAY_VOTE = range(4)
LAST_DAY = 9
VICTORY, DEATH, DISCORD = 25.0, -5.0, -1.0


class Rules(Protocol):
    @property
    def players(self) -> int: ...
    @property
    def length(self) -> int: ...
    @property
    def vocabulary(self) -> int: ...


class View(NamedTuple):
    """What every listener is shown after a step; a player also knows its own seat."""

    day: Array  # [game]
    phase: Array  # [game]
    alive: Array
    signals: Array | None  # [game, seat, length]; -1 for seats that did not act; None if hidden
    targets: Array


class Choice(NamedTuple):
    """What the player in each seat would do, were it a villager."""

    target_logits: Array  # [game, seat, seat]
    signal_logits: Array  # [game, seat, length, vocabulary]; one seat may stand for all
    value: Array


Policy = Callable[[View], Choice]


class Turn(NamedTuple):
    view: View  # what the villagers acted on
    acted: Array
    signals: Array
    targets: Array
    reward: Array
    died: Array


class Round(NamedTuple):
    night_talk: Turn
    night_kill: Turn
    day_talk: Turn
    day_vote: Turn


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
    settings: Rules,
    villager: Policy,
    key: Array,
    games: int,
    greedy: bool = False,
    scrambled: bool = False,
) -> tuple[Village, Round]:
    """Whole games: how they ended, and their turns [round, game, seat, ...]."""
    seats = settings.players
    keys = jax.random.split(key, rounds(seats) + 1)
    wolf = noise.permutation(keys[0], (games, seats)) < wolves(seats)
    everyone, unnamed = jnp.ones_like(wolf), jnp.full(wolf.shape, -1)

    def shown(day: Array | int, phase: int, *rest: Any) -> View:
        return View(jnp.full(games, day, int), jnp.full(games, phase, int), *rest)

    def howl(key: Array, view: View, acted: Array, allowed: Array) -> Turn:
        """A step in which all play as wolves do: they say noise, and name any seat they may."""
        keys = jax.random.split(key)
        signals = noise.integers(keys[0], (games, seats, settings.length), settings.vocabulary)
        targets = noise.weighted(keys[1], 1.0 * allowed, seats)
        signals, targets = jnp.where(acted[..., None], signals, -1), jnp.where(acted, targets, -1)
        return Turn(view, acted, signals, targets, jnp.zeros(wolf.shape), ~everyone)

    def act(key: Array, view: View, acted: Array, wolves_may: Array, others_may: Array) -> Turn:
        """One simultaneous step of both wolves and villagers."""
        keys = jax.random.split(key, 3)
        turn, choice = howl(keys[0], view, acted, wolves_may), villager(view)
        logits = jnp.where(others_may[:, None], choice.target_logits, channels.BARRED)
        signals = jnp.argmax(choice.signal_logits, axis=-1, keepdims=True)
        if not greedy:
            each = seats // choice.signal_logits.shape[1]
            signals = noise.weighted(keys[1], jax.nn.softmax(choice.signal_logits), each)
        signals = jax.lax.collapse(signals.swapaxes(2, 3), 1, 3)
        learning = acted & ~wolf
        return turn._replace(
            signals=jnp.where(learning[..., None], signals, turn.signals),
            targets=jnp.where(learning, noise.categorical(keys[2], logits), turn.targets),
        )

    def lynch(key: Array, turn: Turn, going: Array) -> Turn:
        """The plurality's target dies."""
        votes = jax.nn.one_hot(turn.targets, seats).sum(1)
        victim = noise.among(key, votes == votes.max(-1, keepdims=True))[:, None]
        died = (jnp.arange(seats) == victim) & going[:, None]
        reward = DEATH * died + DISCORD * (turn.acted & (turn.targets != victim))
        return turn._replace(died=died, reward=reward)

    def night_and_day(village: Village, inputs: tuple[Array, Array]) -> tuple[Village, Round]:
        day, keys = inputs[0], jax.random.split(inputs[1], 7)
        alive, going = village.alive, village.going
        prey = alive & ~wolf
        night = act(keys[0], village.view, village.awake & going[:, None], alive, prey)
        hunters = alive & wolf & going[:, None]
        kill = lynch(keys[1], howl(keys[2], village.view, hunters, prey), going)
        speakers, alive = alive, alive & ~kill.died
        going &= _undecided(wolf, alive)

        # Villagers are shown nothing of what was said or named at night.
        view = shown(day, NIGHT_KILL, alive, None, unnamed)
        talk = act(keys[3], view, speakers & going[:, None], alive, alive)
        heard = talk.signals
        if scrambled:  # each speaker is heard to say what its seat would in another game
            elsewhere = channels.scramble(act(keys[4], view, everyone, alive, alive).signals)
            heard = jnp.where(talk.acted[..., None], elsewhere, -1)
        view = shown(day, DAY_TALK, alive, heard, talk.targets)
        vote = lynch(keys[5], act(keys[6], view, alive & going[:, None], alive, alive), going)
        voters, alive = alive, alive & ~vote.died
        going &= _undecided(wolf, alive)

        view = shown(day + 1, DAY_VOTE, alive, vote.signals, vote.targets)
        return Village(wolf, alive, going, view, voters), Round(night, kill, talk, vote)

    silence = jnp.full((games, seats, settings.length), -1)
    dusk = shown(0, NIGHT_TALK, everyone, silence, unnamed)
    first = Village(wolf, everyone, jnp.ones(games, bool), dusk, wolf)
    return jax.lax.scan(night_and_day, first, (jnp.arange(rounds(seats)), keys[1:]))


def _undecided(wolf: Array, alive: Array) -> Array:
    pack = (wolf & alive).sum(-1)
    return (pack > 0) & (pack < (~wolf & alive).sum(-1))


def villagers_won(village: Village) -> Array:
    return ~(village.wolf & village.alive).any(-1)


def final_reward(village: Village) -> Array:
    """Each villager's, dead or alive. A game that was cut off pays nothing."""
    return jnp.where(village.going, 0, jnp.where(villagers_won(village), VICTORY, -VICTORY))
