"""The two LSTM agents, and their dialogue."""

import itertools
import math
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.engine import channels, noise
from elcc.engine.cells import Linear, LSTMCell
from elcc.engine.histories import Histories

from .settings import ATTRIBUTES, OBJECTS, VALUES, Settings

ROUNDS = 2
TASKS = np.array([*itertools.permutations(range(ATTRIBUTES), 2)])
# Each object's values, numbered through all the attributes, as the guesses are.
FACTS = np.indices((VALUES,) * ATTRIBUTES).reshape(ATTRIBUTES, -1).T + VALUES * np.arange(
    ATTRIBUTES
)


class Questioner(eqx.Module):
    embedding: Array  # of the answers, the questions and the tasks
    cell: LSTMCell
    output: Linear
    guesser: LSTMCell
    guess: Linear


class Answerer(eqx.Module):
    embedding: Array  # of the questions and the answers
    sight: Array  # of the values
    cell: LSTMCell
    output: Linear


class Dialogue(NamedTuple):
    choices: Array  # [game, 6]: a question and an answer twice, and two guesses
    log_probability: Array


def new_agents(settings: Settings, key: Array) -> dict[str, Any]:
    """Matrices start Xavier-normal, and biases at 0."""
    size, width, tokens = settings.embedding, settings.width, settings.questions + settings.answers
    shapes = {
        "questioner": Questioner(
            jnp.zeros((tokens + len(TASKS), size)),
            LSTMCell(size, width, key),
            Linear(width, settings.questions, key),
            LSTMCell(size, width, key),
            Linear(width, ATTRIBUTES * VALUES, key),
        ),
        "answerer": Answerer(
            jnp.zeros((tokens, size)),
            jnp.zeros((ATTRIBUTES * VALUES, size)),
            LSTMCell((1 + ATTRIBUTES) * size, width, key),
            Linear(width, settings.answers, key),
        ),
    }
    leaves, tree = jax.tree.flatten(shapes)
    drawn = [
        (leaf.ndim == 2) * math.sqrt(2 / sum(leaf.shape)) * noise.normal(own, leaf.shape)
        for leaf, own in zip(leaves, jax.random.split(key, len(leaves)), strict=True)
    ]
    return jax.tree.unflatten(tree, drawn)


def converse(
    agents: dict, memory: bool, objects: Any, tasks: Any, keys: Any, emit: channels.Emit
) -> Dialogue:
    """`keys` has one for each of the six choices."""
    q, a = agents["questioner"], agents["answerer"]
    choices, log_probabilities = list[Array](), list[Array]()
    questions, answers, size = len(q.output.bias), len(a.output.bias), q.embedding.shape[1]

    def choose(state: Histories, head: Linear) -> Array:
        logits = state.each(head(state.output))
        choices.append(emit(keys[len(choices)], logits)[1])
        log_probabilities.append(channels.log_probability(logits, choices[-1]))
        return choices[-1]

    q_answers, q_questions, q_tasks = jnp.split(
        q.cell.gates(q.embedding), [answers, answers + questions]
    )
    to_token, to_object = jnp.split(a.cell.gates.weight, [size])
    a_questions, a_answers = jnp.split(a.embedding @ to_token + a.cell.gates.bias, [questions])
    sight = a.sight[FACTS].reshape(OBJECTS, -1) @ to_object
    output, content = a.cell.blank(OBJECTS)
    answering = fresh = Histories(output, content, objects, sight)
    asking = Histories.blank(q.cell, len(tasks)).read(q.cell, q_tasks, tasks)
    for _ in range(ROUNDS):
        question = choose(asking, q.output)
        answering = (answering if memory else fresh).read(a.cell, a_questions, question)
        answer = choose(answering, a.output)
        answering = answering.read(a.cell, a_answers, answer)
        asking = asking.read(q.cell, q_questions, question).read(q.cell, q_answers, answer)
    for _ in range(TASKS.shape[1]):
        asking = asking.read(q.guesser, q.guesser.gates(q.embedding[-len(TASKS) :]), tasks)
        choose(asking, q.guess)
    return Dialogue(jnp.stack(choices, axis=1), jnp.stack(log_probabilities).sum(0))
