"""An LSTM's states in a batch of small games, where many games have had the same inputs.

Those share a row, so a step costs one product for each different history, not for each game.
Outputs and gradients are those of reading every game alone.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from elcc.engine import trees
from elcc.engine.cells import LSTMCell


class Histories(NamedTuple):
    output: Array  # [row, width]
    content: Array
    rows: Array | None  # of each game; None once each has its own
    context: Array | None = None  # [row, 4 * width], added to the gates at every step

    @staticmethod
    def blank(cell: LSTMCell, games: int) -> "Histories":
        return Histories(*cell.blank(1), jnp.zeros(games, int))

    def each(self, values: Array) -> Array:
        """Values [row, ...] as [game, ...]."""
        return values if self.rows is None else values[self.rows]

    def read(self, cell: LSTMCell, gates: Array, tokens: Array) -> "Histories":
        """After each game's token, whose projected input is a row of `gates`."""
        recurrent, context = cell.recurrence(self.output), self.context
        if context is not None:
            recurrent += context
        if self.rows is not None and len(recurrent) * len(gates) <= len(tokens):
            state = trees.merged(cell.fire(self.content[:, None], recurrent[:, None] + gates))
            context = None if context is None else jnp.repeat(context, len(gates), axis=0)
            return Histories(*state, self.rows * len(gates) + tokens, context)
        state = cell.fire(self.each(self.content), self.each(recurrent) + gates[tokens])
        return Histories(*state, None, None if context is None else self.each(context))
