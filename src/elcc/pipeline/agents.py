"""A run's trained agents, to question and to pair with those of other runs."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from elcc import records
from elcc.collection import questions
from elcc.corpus.choices import several
from elcc.pipeline import runner
from elcc.project.project import Project
from elcc.records import Channel
from elcc.support.errors import ElccError

if TYPE_CHECKING:
    import pandas as pd


class Agents:
    """What `elcc.agents` gives."""

    def __init__(self, run: str | os.PathLike):
        entry = questions.one(run)
        self.name = entry.name
        self._record, self._game, self._world = runner.stored(Project(), entry.path)
        from elcc.engine import running

        self._weights = running.agents_of(self._game, entry.path / records.AGENTS)

    def __repr__(self) -> str:
        return f"<Agents of {self.name}>"

    def say(self, meanings: Any, greedy: bool | None = None, seed: int = 0) -> list[list[int]]:
        """The sender's message for each meaning, in the form of the corpus's lines.

        `meanings` is a list of rows, or a table with the columns of `corpus.meanings`. Tokens are
        the likeliest or are sampled as in the run's corpus, unless `greedy` says which.
        """
        from elcc.engine import running

        key, columns = running.fresh_keys(seed).corpus, _columns(meanings)
        if not len(next(iter(columns.values()))):
            return []
        greedy = self._is_greedy(greedy)
        said = self._game.ask_sender(self._weights, columns, key, self._world, greedy)
        return said if isinstance(said, list) else said.tolist()

    def hear(self, messages: Iterable, candidates: Any = None) -> "pd.DataFrame":
        """The receiver's answer to each message, which is a list of tokens or text like "4 7".

        Where it picks among `candidates`, those are a list of meanings for each message.
        """
        import pandas as pd

        from elcc.engine import asking

        tokens = _padded(messages, self._game.channel())
        tokens = asking.whole_numbers(tokens, self._game.channel().vocabulary or 2**31, "Tokens")
        among = None if candidates is None else _columns(candidates)
        if among and any(len(column) != len(tokens) for column in among.values()):
            raise ElccError("Give one list of candidates for each message.")
        answers = self._game.ask_receiver(self._weights, tokens, among, self._world)
        return pd.DataFrame({name: column.tolist() for name, column in answers.items()})

    def play(
        self,
        receiver: "Agents | str | os.PathLike | None" = None,
        greedy: bool | None = None,
        seed: int = 0,
    ) -> dict[str, float]:
        """This sender's scores on fresh games of its own run's kind, with any run's receiver."""
        from elcc.engine import running

        weights = self._weights
        if receiver is not None:
            other = receiver if isinstance(receiver, Agents) else Agents(receiver)
            if cause := self._difference(other):
                raise ElccError(f"{self.name} cannot play with {other.name}: {cause}.")
            weights = self._game.paired(weights, other._weights)
        key = running.fresh_keys(seed).evaluation
        return running.scores(self._game, weights, key, self._world, self._is_greedy(greedy))

    def _is_greedy(self, greedy: bool | None) -> bool:
        decoding = self._record.decoding
        usual = decoding == "greedy" if decoding else self._game.greedy
        return usual if greedy is None else bool(greedy)

    def _difference(self, other: "Agents") -> str | None:
        from elcc.engine import storage

        def facts(side: Agents) -> dict[str, Any]:
            record, game = side._record, side._game
            return {
                "systems": record.system,
                "recipes": type(game).__module__,
                "channels": game.channel(),
                "images": record.images,
                **{f"settings `{n}`": getattr(game.settings, n) for n in game.shared_settings},
                "networks' sizes": storage.shapes(side._weights),
            }

        ours, theirs = facts(self), facts(other)
        return next((f"their {name} differ" for name in ours if ours[name] != theirs[name]), None)


def agents(run: str | os.PathLike) -> Agents:
    """The trained agents of a run, which is a name from `elcc list` or a folder."""
    return Agents(run)


def _columns(meanings: Any) -> dict[str, np.ndarray]:
    """From a table, a mapping of columns, records, or bare rows."""
    from elcc.engine.asking import BARE

    if hasattr(meanings, "columns"):
        meanings = {name: meanings[name].to_list() for name in meanings.columns}
    elif isinstance(meanings, str) or not isinstance(meanings, Iterable):
        raise ElccError("Give a list of meanings, or a table of them.")
    elif not isinstance(meanings, Mapping):
        rows = meanings if isinstance(meanings, np.ndarray) else list(meanings)
        meanings = {BARE: rows}
        if len(rows) and all(isinstance(row, Mapping) for row in rows):
            meanings = {name: [row.get(name) for row in rows] for name in rows[0]}
    try:
        columns = {str(name): np.atleast_1d(_plain(column)) for name, column in meanings.items()}
    except ValueError:
        raise ElccError("The meanings must all have the same number of values.") from None
    if len({len(column) for column in columns.values()}) != 1:
        raise ElccError("The meanings must have columns, and all of one length.")
    return columns


def _plain(value: Any) -> Any:
    """Without the arrays of arrays that pandas makes of nested lists."""
    nested = isinstance(value, list) or getattr(value, "dtype", None) == np.dtype(object)
    return [*map(_plain, value)] if nested else value


def _padded(messages: Iterable, channel: Channel) -> np.ndarray:
    """With the start token and the EoS, where the channel has them and a message lacks them."""
    if isinstance(messages, str) or not isinstance(messages, Iterable):
        raise ElccError('Give a list of messages, such as [[4, 7]] or ["4 7"].')
    lines: list[list[float]] = []
    for message in messages:
        words = re.findall(r"[^\s,\[\]]+", message) if isinstance(message, str) else message
        try:
            line = [*map(float, several(words) if channel.length == 1 else words)]
        except (TypeError, ValueError):
            raise ElccError(f"A message is a list of numbers, and not {message!r}.") from None
        if channel.start is not None and line[:1] != [channel.start]:
            line.insert(0, channel.start)
        length = channel.length or len(lines[0] if lines else line)
        if channel.eos is not None:
            line += [channel.eos] * (length - len(line))
        if len(line) != length:
            most = "at most " * (channel.eos is not None)
            raise ElccError(f"A message has {most}{length} tokens, and not {len(line)}.")
        lines.append(line)
    if not lines:
        raise ElccError("There are no messages to hear.")
    return np.array(lines)
