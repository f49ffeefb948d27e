"""Making an image source's embeddings, and opening them for a job."""

import logging
from typing import TYPE_CHECKING, Any

from elcc.collection import state
from elcc.project.project import Project
from elcc.records.run import Run
from elcc.support import device, files, progress
from elcc.support.errors import ElccError

if TYPE_CHECKING:
    from elcc.images.embeddings import Embeddings

log = logging.getLogger(__name__)


def embed(project: Project, name: str, device_name: str | None = None) -> None:
    fingerprint = project.source_fingerprint(name)
    device.start(device_name or project.params.device)
    from elcc.images.embed import embed

    busy = f"Another process is embedding {name}."
    with files.exclusive(project.work / f"embed-{name}.lock", busy), progress.bar(name) as report:
        source, work = project.params.images[name], project.work / "embedding" / name
        embed(name, source, project.root, project.embeddings / name, work, report, fingerprint)


def embeddings(project: Project, params: dict[str, Any]) -> "Embeddings | None":
    """Those of the source that the settings name, made first if need be."""
    if not (name := params.get("images")):
        return None
    from elcc.images.embeddings import Embeddings

    if state.current_embeddings(project, name) is None:
        embed(project, name, "auto")
    return Embeddings(project.embeddings / name, project.root)


def as_trained_on(project: Project, run: Run) -> "Embeddings | None":
    """A run's embeddings. Their last digits depend on the processor, so bytes may differ."""
    images, then = embeddings(project, run.params), run.images or {}
    if images and images.record["sha256"] != then["sha256"]:
        described = then.keys() - {"sha256", "fingerprint", "format"}
        if changed := sorted(key for key in described if images.record.get(key) != then[key]):
            raise ElccError(
                f"The source {images.name} has changed since these agents were trained: "
                f"{', '.join(changed)}."
            )
        log.warning(
            "The embeddings of %s differ from those that these agents were trained on. Another "
            "processor does that, harmlessly; so would other images under the same name.",
            images.name,
        )
    return images
