"""The receiver names every attribute of the sender's item."""

import abc
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.engine.asking import Columns
from elcc.engine.attributes import AttributeGame
from elcc.support.errors import ElccError


class Reconstruction(AttributeGame):
    @abc.abstractmethod
    def outputs(self, agents: Any, states: Array) -> Array:
        """The receiver's logit for every value of every attribute, side by side."""

    def logits(self, agents: Any, states: Array) -> Array:
        """[..., attributes, values]"""
        outputs = self.outputs(agents, states)
        return outputs.reshape(*outputs.shape[:-1], self.settings.attributes, -1)

    def chance(self) -> float:
        return float(self.settings.values) ** -self.settings.attributes

    def answer(self, agents: Any, summary: Array, items: Array, key: Array) -> dict[str, Array]:
        guess = jnp.argmax(self.logits(agents, summary), axis=-1)
        right = guess == items
        return {"guess": guess, "attribute_acc": right.mean(-1), "success": right.all(-1)}

    def ask_receiver(
        self, agents: Any, tokens: np.ndarray, candidates: Columns | None, world: None
    ) -> Columns:
        """The item that it names."""
        if candidates is not None:
            raise ElccError("This receiver names an item, and takes no candidates.")
        logits = self.logits(agents, jnp.asarray(self.summaries(agents, tokens)))
        return self.named(np.asarray(logits).argmax(-1))

    def progress(self, scores: dict[str, float]) -> dict[str, float]:
        """By attribute: agents that get most of them right may never get all of them."""
        return {
            "success": scores["attribute_acc"],
            "success_scrambled": scores["attribute_acc_scrambled"],
            "chance": 1 / self.settings.values,
        }
