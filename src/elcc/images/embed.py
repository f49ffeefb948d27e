"""Turning a source into embeddings, a batch at a time."""

import hashlib
import logging
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from elcc.images import embeddings
from elcc.images.picture import Picture
from elcc.images.source import pictures
from elcc.project.sources import Source
from elcc.support import files
from elcc.support.errors import ElccError

ROW_GROUP = 16_384
NAMED = 5  # of the skipped images, in the warning
Row = tuple[str, str | None, bool | None]
Batch = tuple[np.ndarray, list[Row]]
_SCHEMA = pa.schema([("id", pa.string()), ("label", pa.string()), ("held_out", pa.bool_())])

log = logging.getLogger(__name__)


def embed(
    name: str,
    source: Source,
    root: Path,
    out: Path,
    work: Path,
    report: Callable[[int, int | None], None],
    fingerprint: str,
) -> None:
    """Write the embeddings of `source`, whose paths are relative to `root`, into `out`.

    `work` is a folder of its own, which keeps what is encoded until all is. `report` is told the
    number of rows done, and their total where that is known.
    """
    path, skipped = root / Path(source.path or "").expanduser(), list[str]()
    ready = path.suffix.lower() == ".npy"
    if ready:
        labels = root / Path(source.labels).expanduser() if source.labels else None
        total: int | None = len(_matrix(path))
        batches = _ready(path, labels)
    else:
        found, total = pictures(source.path, root, lambda note: log.warning("%s: %s", name, note))
        batches = _encoded(found, source, work / fingerprint, skipped)
    (out / embeddings.RECORD).unlink(missing_ok=True)
    with (
        files.replacing(out / embeddings.MATRIX) as matrix,
        files.replacing(out / embeddings.ROWS) as rows,
    ):
        shape, digest = _write(batches, matrix, rows, lambda n: report(n + len(skipped), total))
        if not shape[0]:
            raise ElccError(" ".join([f"{path} holds no readable images.", *skipped[:1]]))
    files.write(out / embeddings.SKIPPED, "".join(f"{fault}\n" for fault in skipped))
    if skipped:
        listing = "\n  ".join(skipped[:NAMED])
        where = out / embeddings.SKIPPED
        log.warning(
            "%s: skipped %d images; %s lists all.\n  %s", name, len(skipped), where, listing
        )
    encoder = {"encoder": None if ready else source.encoder, "size": None if ready else source.size}
    record = {"source": name, "path": source.path, "labels": source.labels, **encoder}
    record |= {"held_out": source.held_out, "rows": shape[0], "skipped": len(skipped)}
    record |= {"width": shape[1], "sha256": digest, "fingerprint": fingerprint}
    files.write_json(out / embeddings.RECORD, {"format": embeddings.FORMAT, **record})
    shutil.rmtree(work, ignore_errors=True)


def _matrix(path: Path, dimensions: int = 2) -> np.ndarray:
    try:
        matrix = np.load(path, mmap_mode="r")
    except (ValueError, EOFError) as error:
        raise ElccError(f"{path} is not a NumPy array of plain values: {error}") from None
    if matrix.ndim != dimensions:
        raise ElccError(f"{path} has shape {matrix.shape}; it needs {dimensions} dimension(s).")
    return matrix


def _ready(path: Path, labels: Path | None) -> Iterator[Batch]:
    count = len(_matrix(path))
    if labels and len(_matrix(labels, 1)) != count:
        raise ElccError(f"{labels} has {len(_matrix(labels, 1))} labels for {count} rows.")
    for first in range(0, count, ROW_GROUP):
        # Mapped afresh each time, so that the pages already read are given back.
        span = slice(first, first + ROW_GROUP)
        features = _matrix(path)[span].astype(np.float32)
        if len(bad := np.flatnonzero(~np.isfinite(features).all(1))):
            raise ElccError(f"Row {first + bad[0]} of {path} holds NaN or infinity.")
        names = _matrix(labels, 1)[span].astype(str).tolist() if labels else [None] * len(features)
        yield features, [(str(first + n), name, None) for n, name in enumerate(names)]


def _encoded(
    pictures: Iterator[Picture], source: Source, kept: Path, skipped: list[str]
) -> Iterator[Batch]:
    from elcc.images.encoding import encoded
    from elcc.images.resnet import ResNet

    encoder = ResNet(source.encoder, source.size)
    for features, part in encoded(pictures, encoder, kept, skipped.append):
        yield features, [picture[:3] for picture in part]


def _write(
    batches: Iterable[Batch], matrix: Path, rows: Path, report: Callable[[int], None]
) -> tuple[tuple[int, int], str]:
    count, width, digest = 0, 0, hashlib.sha256()
    pending: list[Row] = []

    def header() -> None:
        # NumPy pads a header so that its row count can be rewritten in place.
        layout = {"descr": "<f4", "fortran_order": False, "shape": (count, width)}
        file.seek(0)
        np.lib.format.write_array_header_1_0(file, layout)

    def flush() -> None:
        table.write_table(pa.table(list(zip(*pending, strict=True)), schema=_SCHEMA))
        pending.clear()

    with matrix.open("wb") as file, pq.ParquetWriter(rows, _SCHEMA, compression="zstd") as table:
        for features, batch_rows in batches:
            if not count:
                width = features.shape[1]
                header()
            file.write(content := features.tobytes())
            digest.update(content)
            pending += batch_rows
            if len(pending) >= ROW_GROUP:
                flush()
            report(count := count + len(features))
        if pending:
            flush()
        header()
    return (count, width), digest.hexdigest()
