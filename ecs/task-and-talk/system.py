"""A questioner asks about a hidden object, and both agents learn by REINFORCE alone."""

from typing import Any, ClassVar, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from elcc.corpus.writer import Lines
from elcc.engine import channels, noise
from elcc.engine.batches import PIECE, BatchGame, Played
from elcc.engine.learner import Learner, scheduled_rate
from elcc.engine.system import Curves
from elcc.records import Channel

from .agents import FACTS, ROUNDS, TASKS, converse, new_agents
from .settings import ATTRIBUTES, OBJECTS, VALUES, Settings

TURNS = 2 * ROUNDS
CHOICES = TURNS + TASKS.shape[1]
WANTED = FACTS[:, TASKS]  # [object, task, guess]


class Record(NamedTuple):
    seen: Array  # the objects of training
    lost: Array  # whether each of them lost any task at the last check


class Game(BatchGame):
    settings: Settings
    solved_at: ClassVar[float | None] = 0.9
    shared_settings: ClassVar[tuple[str, ...]] = ("questions", "answers", "memory")

    def channel(self) -> Channel:
        return Channel(vocabulary=self.settings.questions + self.settings.answers, length=1)

    def chance(self) -> float:
        return 1 / VALUES ** TASKS.shape[1]

    def begin(self, key: Array) -> tuple[Learner, Record]:
        seen = self.split(OBJECTS)[0]
        learner = Learner.of(new_agents(self.settings, key), self.settings)
        return learner, Record(seen, jnp.ones(len(seen), bool))

    def objective(
        self, agents: dict, objects: Array, tasks: Array, keys: Any, emit: channels.Emit
    ) -> Array:
        talk = converse(agents, self.settings.memory, objects, tasks, keys, emit)
        won = _is_won(talk.choices, objects, tasks)
        reward = jnp.where(won, self.settings.win_reward, -self.settings.loss_penalty)
        return -(reward * talk.log_probability).sum()

    def update(
        self, learner: Learner, carry: Record, key: Array, progress: Array, data: None
    ) -> tuple[Learner, Record, Curves]:
        settings, keys = self.settings, jax.random.split(key, CHOICES + 3)
        rows = jnp.where(
            np.arange(settings.batch) + 0.5 < settings.retry_share * settings.batch,
            noise.weighted(keys[-1], carry.lost.astype(float), settings.batch),
            noise.integers(keys[-2], (settings.batch,), len(carry.seen)),
        )
        tasks = noise.integers(keys[-3], rows.shape, len(TASKS))
        gradients = jax.grad(self.objective)(
            learner.agents, carry.seen[rows], tasks, keys, channels.discrete(False)
        )
        limit = settings.max_gradient
        clipped = jax.tree.map(lambda gradient: gradient.clip(-limit, limit), gradients)
        learner = learner.improved(clipped, settings, scheduled_rate(settings, progress))

        rows, tasks = jnp.indices((len(carry.seen), len(TASKS))).reshape(2, -1)
        games = carry.seen[rows], tasks
        talk = converse(learner.agents, settings.memory, *games, keys, channels.discrete(True))
        won = _is_won(talk.choices, *games).reshape(-1, len(TASKS))
        return learner, carry._replace(lost=~won.all(1)), {"success": won.mean()}

    def has_finished(self, carry: Record) -> Array:
        return ~carry.lost.any()

    @eqx.filter_jit
    def play(self, agents: dict, key: Array, greedy: bool) -> Played:
        settings, keys = self.settings, jax.random.split(key, CHOICES + 2)
        objects = noise.integers(keys[-1], (PIECE,), OBJECTS)
        tasks = noise.integers(keys[-2], (PIECE,), len(TASKS))
        real, scrambled = jax.vmap(
            lambda shown: (
                converse(
                    agents, settings.memory, shown, tasks, keys, channels.discrete(greedy)
                ).choices
            )
        )(jnp.stack([objects, channels.scramble(objects)]))
        meanings = {f"attr_{n}": jnp.asarray(FACTS)[objects, n] % VALUES for n in range(ATTRIBUTES)}
        meanings[f"attr_{ATTRIBUTES}"] = tasks
        if self.holds_out:
            meanings["held_out"] = self.split(OBJECTS)[1][objects]
        meanings |= {"asked": jnp.asarray(WANTED)[objects, tasks], "guess": real[:, TURNS:]}
        meanings["success"] = _is_won(real, objects, tasks)
        tokens = real[:, :TURNS] + settings.questions * (np.arange(TURNS) % 2)
        return Played(tokens, meanings, _is_won(scrambled, objects, tasks))

    def lines_of(self, played: Played, count: int) -> Lines:
        turn = np.indices(played.tokens.shape)[1]
        states = {"step": turn // 2, "speaker": turn % 2}
        for name in (f"attr_{n}" for n in range(ATTRIBUTES + 1)):
            states[name] = np.repeat(played.meanings[name][:, None], TURNS, axis=1)
        tokens = played.tokens[..., None]
        return Lines.of_utterances(tokens, turn >= 0, played.meanings, states, count)

    def own_scores(self, agents: dict, played: Played, key: Array, greedy: bool) -> dict[str, Any]:
        meanings = played.meanings
        values = np.stack([meanings[f"attr_{n}"] for n in range(ATTRIBUTES)])
        scores = {"grounding": grounding(played.tokens[:, ::2], played.tokens[:, 1::2], values)}
        if self.holds_out:
            right = meanings["guess"] == meanings["asked"]
            scores["one_right_held_out"] = right[meanings["held_out"]].any(1).mean()
        return scores

    def paired(self, sender: dict, receiver: dict) -> dict:
        """The answerer counts as the sender."""
        return receiver | {"answerer": sender["answerer"]}


def grounding(questions: np.ndarray, answers: np.ndarray, values: np.ndarray) -> float:
    """Of the answers that their question alone does not predict, the share that one attribute adds.

    Tokens are [game, round], and values [attribute, game]. Each question has its own attribute.
    """
    counts = np.zeros((questions.max() + 1, ATTRIBUTES, VALUES, answers.max() + 1))
    for attribute, value in enumerate(values):
        np.add.at(counts, (questions, attribute, value[:, None], answers), 1)  # type: ignore[arg-type]
    blind, seeing = counts[:, 0].sum(1).max(1).sum(), counts.max(3).sum(2).max(1).sum()
    return (seeing - blind) / max(answers.size - blind, 1)


def _is_won(choices: Array, objects: Array, tasks: Array) -> Array:
    return (choices[:, TURNS:] == jnp.asarray(WANTED)[objects, tasks]).all(1)
