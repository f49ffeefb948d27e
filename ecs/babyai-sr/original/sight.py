"""How an agent turns what it sees, its mission and the last message into features.

The mission and the message scale and shift the features of what is seen (FiLM).
"""

from collections.abc import Callable

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from elcc.engine import convolution, noise
from elcc.engine.cells import GRUCell, Linear, UnitLinear
from elcc.engine.layers import one_hot_fields

from .. import grid, views
from .settings import Settings

Normalise = Callable[[int, Array], Array]  # applies the agent's nth batch normalisation
# "unknown", "go", "to", "the", "a", the colours, and then a word for each code of a kind
WORDS = 5 + grid.COLOURS + views.KINDS
MISSION_WEIGHT = 0.3  # of its one-hots, which would drown the small outputs of a new listener
SENDER_GAIN, GAINS = 3.0, (4.0, 2.0)  # these bring the inputs of the gates of memory near 1


class FiLM(eqx.Module):
    scale: UnitLinear
    shift: UnitLinear

    def __init__(self, inputs: int, outputs: int, key: Array):
        keys = jax.random.split(key)
        self.scale, self.shift = (UnitLinear(inputs, outputs, key) for key in keys)

    def __call__(self, features: Array, condition: Array) -> Array:
        """Each row of `condition` may hold for several consecutive rows of `features`."""
        grouped = features.reshape(len(condition), -1, features.shape[-1])
        scale, shift = self.scale(condition)[:, None], self.shift(condition)[:, None]
        return (grouped * scale + shift).reshape(features.shape)


class ListSight(eqx.Module):
    """Two dense maps on one-hot fields, the second with FiLM. Only a sender's are normalised."""

    first: Linear
    second: Linear
    film: FiLM
    fields: tuple[int, ...] = eqx.field(static=True)
    is_sender: bool = eqx.field(static=True)

    def __init__(self, settings: Settings, is_sender: bool, key: Array):
        keys = jax.random.split(key, 3)
        fields = views.sender_fields(settings.level) if is_sender else views.RECEIVER_FIELDS
        self.fields, self.is_sender = tuple(fields), is_sender
        self.first = Linear(sum(fields), settings.channels, keys[0])
        self.second = Linear(settings.channels, settings.features, keys[1])
        told = 0 if is_sender else sum(views.MISSION_FIELDS)
        self.film = FiLM(told + settings.message_width, settings.features, keys[2])

    def normalised_widths(self) -> list[int]:
        return [len(layer.bias) for layer in (self.first, self.second) if self.is_sender]

    def condition(self, mission: Array | None, heard: Array) -> Array:
        if mission is None:
            return heard
        told = MISSION_WEIGHT * one_hot_fields(mission, views.MISSION_FIELDS)
        return jnp.concatenate([told, heard], axis=-1)

    def __call__(self, view: Array, condition: Array, normalise: Normalise) -> Array:
        def scaled(number: int, features: Array) -> Array:
            # A receiver sees few different things, and their statistics swing with its policy.
            return normalise(number, features) if self.is_sender else GAINS[number] * features

        seen = self.second(jax.nn.relu(scaled(0, self.first(one_hot_fields(view, [*self.fields])))))
        seen = scaled(1, seen + self.film(seen, condition))
        # A sender's features stay centred: their common part would lead it to one message for all.
        return SENDER_GAIN * seen if self.is_sender else jax.nn.relu(seen)


class PictureSight(eqx.Module):
    """Upstream's network: two convolutions, then two FiLM blocks of two more each."""

    convolutions: list[Linear]  # a kernel's rows run over its places, and then over channels
    films: list[FiLM]
    words: Array
    reader: GRUCell

    def __init__(self, settings: Settings, is_sender: bool, key: Array):
        keys, width = jax.random.split(key, 10), settings.message_width
        channels, features = settings.channels, settings.features
        shapes = [(4 * 3, channels), *[(9 * channels, channels)] * 4, (9 * channels, features)]
        self.convolutions = [Linear(*shape, keys[n]) for n, shape in enumerate(shapes)]
        self.films = [FiLM(2 * width, channels, keys[6]), FiLM(2 * width, features, keys[7])]
        self.words = noise.normal(keys[8], (WORDS, width))
        self.reader = GRUCell(width, width, keys[9])

    def normalised_widths(self) -> list[int]:
        return [len(layer.bias) for layer in self.convolutions]

    def condition(self, mission: Array | None, heard: Array) -> Array:
        words = jnp.zeros((1, 1), int)
        if mission is not None:
            kind, colour, twins = mission.T
            go = jnp.ones_like(kind)
            words = jnp.stack([go, go + 1, 3 + twins, 5 + colour, 5 + grid.COLOURS + kind])
        told = self.reader.states(self.reader.gates(self.words)[words])[-1]
        return jnp.concatenate([jnp.broadcast_to(told, heard.shape), heard], axis=-1)

    def __call__(self, view: Array, condition: Array, normalise: Normalise) -> Array:
        maps = view.astype(float)
        for number, layer in enumerate(self.convolutions):
            maps = layer(convolution.patches(maps, 2 if number == 0 else 3))
            if number in (3, 5):
                maps = self.films[number == 5](maps, condition)
            maps = jax.nn.relu(normalise(number, maps))
            if number in (0, 1, 5):
                maps = convolution.pooled(maps)
        return maps.mean((1, 2))
