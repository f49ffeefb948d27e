"""A sender that sees the grid guides a receiver that knows the mission."""

import math
from collections.abc import Iterator
from typing import Any, Protocol

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.corpus.writer import Lines
from elcc.engine import channels
from elcc.engine.system import System, aimless, pieces
from elcc.records import Channel

from . import grid, play, views
from .grid import World
from .play import Speech, Step, Table

PIECE = 500  # episodes played at once
TEST_EPISODES = 2000


class Agents(Protocol):
    def new_memory(self, games: int) -> Any: ...

    def speak(self, settings: Any, table: Table, key: Array, greedy: bool) -> tuple[Table, Speech]:
        """The sender's turn, in the games where it is due."""

    def walk(self, settings: Any, table: Table, key: Array) -> tuple[Table, Step]:
        """One stretch of the receiver's steps."""


class Guidance(System):
    solved_at = 0.9
    greedy = True

    def channel(self) -> Channel:
        return Channel(vocabulary=self.settings.vocabulary, length=self.settings.length)

    def situation(self, world: World) -> dict[str, Array]:
        """The `attr_` columns, which are the fields of the sender's view, and what it lacks."""
        seen = views.sender_view(self.settings.level, world).T
        right, ahead = grid.target_offset(world)
        unseen = {"heading": world.heading, "target_right": right, "target_ahead": ahead}
        return {f"attr_{n}": column for n, column in enumerate(seen)} | unseen

    def describe(self, world: World) -> dict[str, Array]:
        places = {name: getattr(world, name) for name in ("x", "y", "thing_x", "thing_y")}
        return {"step": world.steps} | self.situation(world) | places

    @eqx.filter_jit
    def play(self, agents: Agents, key: Array, greedy: bool, scrambled: Array) -> tuple:
        """Whole episodes: the final table, and each stretch's first world, speech and steps."""
        settings = self.settings
        keys = jax.random.split(key, grid.TIME_LIMIT // play.stretch_length(settings.interval) + 1)

        def stretch(table: Table, stretch_key: Array) -> tuple[Table, tuple]:
            speech_key, walk_key = jax.random.split(stretch_key)
            # The sender goes on describing a finished game, so every neighbour has a message.
            clock = jnp.full_like(table.world.steps, table.world.steps.max())
            everyone = table._replace(going=clock >= 0, world=table.world._replace(steps=clock))
            spoke, speech = agents.speak(settings, everyone, speech_key, greedy)
            other = jnp.where(speech.spoken[:, None], channels.scramble(spoke.tokens), table.tokens)
            tokens = jnp.where(scrambled, other, spoke.tokens)
            heard = table._replace(tokens=tokens, memory=spoke.memory)
            after, steps = agents.walk(settings, heard, walk_key)
            actions = jnp.where(steps.going, steps.action, -1)
            return after, (table.world, speech.spoken & table.going, speech.tokens, actions)

        layouts = grid.layouts(settings.level, keys[0], PIECE)
        first = play.new_table(layouts, settings.length, agents.new_memory(PIECE))
        table, (worlds, spoken, tokens, actions) = jax.lax.scan(stretch, first, keys[1:])
        states = jax.vmap(self.describe)(worlds)
        states = {name: jnp.moveaxis(column, -1, 0) for name, column in states.items()}
        return table, spoken.T, tokens.swapaxes(0, 1), jax.lax.collapse(actions, 0, 2).T, states

    def evaluate(self, agents: Agents, key: Array, world: None, greedy: bool) -> dict[str, float]:
        def outcome(agents: Agents, scrambled: bool) -> np.ndarray:
            tables = [
                self.play(agents, piece_key, greedy, jnp.array(scrambled))[0]
                for piece_key, _ in pieces(key, TEST_EPISODES, PIECE)
            ]
            return np.mean([(table.won, table.world.steps) for table in tables], axis=(0, 2))

        success, steps = outcome(agents, False)
        success_scrambled, steps_scrambled = outcome(agents, True)
        chance, steps_chance = outcome(aimless(agents), False)
        return {
            "success_rate": success,
            "steps": steps,
            "steps_scrambled": steps_scrambled,
            "steps_chance": steps_chance,
            "success": success,
            "success_scrambled": success_scrambled,
            "chance": chance,
        }

    def progress(self, scores: dict[str, float]) -> dict[str, float]:
        """By the time left, since a receiver can grope its way to success without messages."""
        steps = {
            "success": "steps",
            "success_scrambled": "steps_scrambled",
            "chance": "steps_chance",
        }
        return {name: 1 - scores[key] / grid.TIME_LIMIT for name, key in steps.items()}

    def corpus(
        self, agents: Agents, key: Array, world: None, lines: int | None, greedy: bool
    ) -> Iterator[Lines]:
        interval = min(self.settings.interval, grid.TIME_LIMIT)
        turns = math.ceil(grid.TIME_LIMIT / interval)
        every = slice(None, None, interval // play.stretch_length(self.settings.interval))
        for piece_key, wanted in pieces(key, lines or self.settings.lines, PIECE):
            played = jax.device_get(self.play(agents, piece_key, greedy, jnp.array(False)))
            table, spoken, tokens, actions, states = played
            meanings = {name: column[:, 0] for name, column in states.items() if name != "step"}
            meanings |= {
                "level": np.full(PIECE, self.settings.level),
                "thing_kinds": table.world.kind.T,
                "thing_colours": table.world.colour.T,
                "mission_kind": table.world.mission_kind,
                "mission_colour": table.world.mission_colour,
                "steps": table.world.steps,
                "success": table.won,
            }
            padding = (0, 0), (0, turns * interval - grid.TIME_LIMIT)
            actions = np.pad(actions, padding, constant_values=-1).reshape(PIECE, turns, interval)
            states = {name: column[:, every] for name, column in states.items()}
            states |= {"speaker": np.zeros_like(states["step"]), "actions": actions}
            yield Lines.of_utterances(tokens[:, every], spoken[:, every], meanings, states, wanted)
