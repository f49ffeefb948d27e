"""Fetching the published ELCC from the Hugging Face hub."""

from pathlib import Path

from elcc import records
from elcc.collection import paper
from elcc.records import documents
from elcc.sharing.credit import PUBLISHED
from elcc.sharing.publishing import by_system
from elcc.support import files
from elcc.support.errors import ElccError, unknown

REPOSITORY = "bboldt/elcc"


def download(folder: Path, systems: list[str]) -> int:
    """Fetch the corpora and metadata of some systems, or of all. Returns how many are there."""
    from huggingface_hub import constants, snapshot_download

    published = {name.partition("/")[0]: None for name in paper.published_statistics()}
    for system in systems:
        if system not in published:
            raise unknown("published system", system, published)
    # Upstream's code and the second copy of each corpus are left on the hub.
    wanted = [
        f"{root}/{system}/{file}"
        for root in ("systems", "data")
        for system in systems or ["*"]
        for file in (
            "metadata.yml",
            "system.json",
            f"data/*/{records.CORPUS}",
            f"data/*/{records.METADATA}",
        )
    ]
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        snapshot_download(
            REPOSITORY,
            repo_type="dataset",
            local_dir=folder,
            allow_patterns=wanted,
            ignore_patterns=["*/code/*"],
        )
    except Exception as error:  # the hub's client raises its HTTP library's errors too
        raise ElccError(
            f"{REPOSITORY} could not be downloaded: {str(error).splitlines()[0]}\n"
            "What has arrived is kept, and the next try goes on from there."
        ) from None
    files.write(folder / "NOTICE.md", f"{PUBLISHED.credit}\n\nLicence: {PUBLISHED.licence_url}\n")
    found = [run for run in documents.folders_under(folder) if (run / records.CORPUS).exists()]
    # Given a folder that is not empty, the client passes over an unreachable hub in silence.
    arrived = {f"{run.parents[1].name}/{run.name}" for run in found}
    expected = [
        n for n in paper.published_statistics() if n.split("/")[0] in (systems or published)
    ]
    if missing := [name for name in expected if name not in arrived]:
        raise ElccError(
            f"{len(missing)} of {len(expected)} corpora did not arrive: "
            f"{by_system(missing, expected)}. Is the hub in reach? The rest are kept, and the "
            "next try goes on from there."
        )
    return len(found)
