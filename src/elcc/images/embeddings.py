"""Reading embeddings without holding them in memory."""

import json
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from elcc.images.settings import View
from elcc.support.errors import ElccError

FORMAT = 1
MATRIX, ROWS, RECORD = "embeddings.npy", "rows.parquet", "source.json"
SKIPPED = "skipped.txt"
MOST_HELD_OUT = 50_000
WHITENING_SAMPLE = 20_000
STOCK = 16_384  # rows that a block of updates draws from


class Embeddings:
    """A source's rows. `labels` index `classes`, and are -1 where a row has no class."""

    def __init__(self, folder: Path, root: Path = Path()):
        """`root` is the folder that the source's path is relative to."""
        self.folder, self.root = folder, root
        self.record = json.loads((folder / RECORD).read_text())
        self.name, self.count, self.width = (self.record[k] for k in ("source", "rows", "width"))
        table = pq.read_table(folder / ROWS, columns=["label", "held_out"])
        classes = pc.unique(table["label"]).drop_null()
        self.classes: list[str] = classes.to_pylist()
        self.labels = pc.index_in(table["label"], classes).fill_null(-1).to_numpy()
        self.held_out = table["held_out"].fill_null(False).to_numpy()
        self.has_split = bool(self.held_out.any() and not self.held_out.all())
        if not self.has_split:
            self.held_out = self._own_split()

    def _own_split(self) -> np.ndarray:
        """As many last rows as the source asks; or the last quarter of the classes; or, with few
        or no classes, the last tenth of the rows."""
        asked = self.record.get("held_out")
        if len(self.classes) >= 8 and not asked:
            return self.labels >= len(self.classes) - len(self.classes) // 4
        return np.arange(self.count) >= self.count - (asked or min(MOST_HELD_OUT, self.count // 10))

    def rows(self, held_out: bool, at_least: int) -> np.ndarray:
        rows = np.flatnonzero(self.held_out == held_out)
        if len(rows) < at_least:
            part = "held-out" if held_out else "training"
            raise ElccError(
                f"The source {self.name} has {len(rows)} {part} images, and the game needs "
                f"{at_least}. Add images, or lower the game's number of candidates."
            )
        return rows

    def read(self, rows: np.ndarray) -> np.ndarray:
        """The embeddings of some rows. Plain reads, since mapped pages would count as memory."""
        vectors = np.empty((rows.size, self.width), np.float32)
        with (self.folder / MATRIX).open("rb", buffering=0) as file:
            start = file.seek(0, 2) - self.count * self.width * 4
            runs = np.split(np.arange(rows.size), np.flatnonzero(np.diff(rows.ravel()) != 1) + 1)
            for run in runs:
                file.seek(start + int(rows.flat[run[0]]) * self.width * 4)
                file.readinto(vectors[run[0] : run[-1] + 1].data)
        return vectors.reshape(*rows.shape, -1)

    def features(self, components: int, view: View = "whitened") -> "Features":
        return Features(self, components, view)

    def ids(self) -> list[str]:
        """Each row's name in its source."""
        return pq.read_table(self.folder / ROWS, columns=["id"])["id"].to_pylist()

    def label_names(self, rows: np.ndarray | slice) -> np.ndarray:
        return np.array([*self.classes, ""])[self.labels[rows]]


class Features:
    """Embeddings as agents see them. Principal components are those of the training rows."""

    def __init__(self, images: Embeddings, components: int, view: View):
        if view == "stored" and components != images.width:
            raise ElccError(
                f"The embeddings of {images.name} are {images.width} wide. Set components to that, "
                "or set features to principal."
            )
        self.images, self._view = images, view
        self._basis = None if view == "stored" else _basis(images, components, view)
        small = images.count <= WHITENING_SAMPLE
        self._all = self._project(np.arange(images.count)) if small else None

    def _project(self, rows: np.ndarray) -> np.ndarray:
        vectors = self.images.read(rows)
        if self._basis is not None:
            vectors = (vectors - self._basis[0]) @ self._basis[1]
        if self._view == "unit":
            vectors /= np.sqrt((vectors**2).mean(-1, keepdims=True) + 1e-12)
        return vectors

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        return self._project(rows) if self._all is None else self._all[rows]

    def stock(self, rows: np.ndarray, block: int) -> np.ndarray:
        """A shuffled sample of `rows` for one block of updates."""
        rng = np.random.default_rng(block)
        return self[rng.choice(rows, min(STOCK, len(rows)), replace=False)]


def _basis(images: Embeddings, components: int, view: View) -> tuple[np.ndarray, np.ndarray]:
    """The training rows' mean, and their leading axes, scaled to give a deviation of 1."""
    training = images.rows(held_out=False, at_least=2)
    sample = images.read(training[:: -(-len(training) // WHITENING_SAMPLE)]).astype(float)
    variances, axes = np.linalg.eigh(np.cov(sample, rowvar=False))
    variances, axes = variances[::-1][:components], axes[:, ::-1][:, :components]
    # An axis's sign is arbitrary, so it is fixed here for saved agents' sake.
    axes = axes * np.sign(axes[np.abs(axes).argmax(0), np.arange(axes.shape[1])])
    whitened = view == "whitened"
    axes /= np.sqrt(np.maximum(variances, variances[0] * 1e-4) if whitened else variances.mean())
    axes = np.pad(axes, ((0, 0), (0, components - axes.shape[1])))
    return sample.mean(0).astype(np.float32), axes.astype(np.float32)
