"""The villagers' one network: two tanh layers on a flat observation."""

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine.cells import UnitLinear
from elcc.engine.layers import one_hot_blocks

from ..werewolf import LAST_DAY, Choice, View
from .settings import Settings


class Villager(eqx.Module):
    first: UnitLinear  # on the player's own seat as a one-hot, and then on all that is public
    second: UnitLinear
    policy: UnitLinear  # the target's logits, and then each symbol's
    critic: UnitLinear
    by_seat: tuple[UnitLinear, UnitLinear] | None
    length: int = eqx.field(static=True)
    vocabulary: int = eqx.field(static=True)
    signals: str = eqx.field(static=True)
    muted: bool = eqx.field(static=True)

    def __init__(self, settings: Settings, key: Array):
        keys, seats, width = jax.random.split(key, 6), settings.players, settings.width
        self.length, self.vocabulary = settings.length, settings.vocabulary
        self.signals, self.muted = settings.signals, settings.muted
        symbols = settings.length * settings.vocabulary
        heard = symbols if settings.signals == "one_hot" else settings.length
        self.first = UnitLinear(LAST_DAY + 1 + 4 + seats * (3 + heard), width, keys[0])
        self.second = UnitLinear(width, width, keys[1])
        self.policy = UnitLinear(width, seats + symbols, keys[2], 0.01)
        self.critic = UnitLinear(width, 1, keys[3], 0.01)
        self.by_seat = None
        if extra := settings.seat_width:
            self.by_seat = UnitLinear(symbols, extra, keys[4]), UnitLinear(extra, 1, keys[5], 0.01)

    def observe(self, view: View) -> tuple[Array, Array]:
        """What is the same for every player: its share of the first layer [game, width], and of
        the logits of the targets [game, seat]."""
        games, seats = view.alive.shape
        silence = jnp.full((games, seats, self.length), -1)
        signals = silence if view.signals is None or self.muted else view.signals
        heard, targets = signals.reshape(games, -1), view.targets
        if self.signals != "raw":
            one_hot = self.signals == "one_hot"
            heard = (one_hot_blocks if one_hot else _scaled)(heard, self.vocabulary)
            targets = _scaled(targets, seats)
        time = jax.nn.one_hot(view.day, LAST_DAY + 1), jax.nn.one_hot(view.phase, 4)
        public = jnp.concatenate([*time, heard, view.alive, targets], axis=-1, dtype=float)
        shared = public @ self.first.weight[seats:] + self.first.bias
        if self.by_seat is None:
            return shared, jnp.zeros((games, seats))
        hidden = jnp.tanh(self.by_seat[0](one_hot_blocks(signals, self.vocabulary)))
        return shared, self.by_seat[1](hidden)[..., 0]

    def choose(self, shared: Array, suspicion: Array, seat: Array) -> Choice:
        seats = suspicion.shape[-1]
        own = jax.nn.one_hot(seat, seats) @ self.first.weight[:seats]
        hidden = jnp.tanh(self.second(jnp.tanh(shared + own)))
        targets, signals = jnp.split(self.policy(hidden), [seats], axis=-1)
        signals = signals.reshape(*signals.shape[:-1], self.length, self.vocabulary)
        return Choice(targets + suspicion, signals, self.critic(hidden)[..., 0])

    def __call__(self, view: View) -> Choice:
        shared, suspicion = self.observe(view)
        return self.choose(shared[:, None], suspicion[:, None], jnp.arange(view.alive.shape[1]))


def _scaled(values: Array, count: int) -> Array:
    """Uniform integers below `count` get mean 0 and variance 1. The -1 of silence becomes 0."""
    return (values >= 0) * (values - (count - 1) / 2) / ((count**2 - 1) / 12) ** 0.5
