"""The image datasets that the published corpora used."""

import re
import shutil
import tarfile
import zipfile
from pathlib import Path
from typing import NamedTuple

import yaml

from elcc import files
from elcc.errors import ElccError, require, unknown
from elcc.project import Project


class Dataset(NamedTuple):
    url: str
    images: str  # the folder of images inside the archive


DOWNLOADS = {
    "coco_2014": Dataset("http://images.cocodataset.org/zips/train2014.zip", "train2014"),
    "cub": Dataset(
        "https://data.caltech.edu/records/65de6-vp158/files/CUB_200_2011.tgz", "CUB_200_2011/images"
    ),
}


def fetch(name: str, downloads: Path, url: str | None = None) -> Path:
    """Download and unpack a dataset, unless that is done, and give its folder of images."""
    if name not in DOWNLOADS:
        raise unknown("dataset", name, DOWNLOADS)
    dataset, folder, partial = DOWNLOADS[name], downloads / name, downloads / f".{name}.partial"
    if not folder.exists():
        require("pooch", "train")
        import pooch

        pooch.get_logger().setLevel("WARNING")
        file = dataset.url.rpartition("/")[2]
        try:
            archive = Path(
                pooch.retrieve(url or dataset.url, None, file, downloads, progressbar=True)
            )
        except (OSError, ValueError) as error:
            raise ElccError(f"{url or dataset.url} could not be downloaded: {error}") from None
        shutil.rmtree(partial, ignore_errors=True)
        try:
            safely = {} if archive.suffix == ".zip" else {"filter": "data"}
            shutil.unpack_archive(archive, partial, **safely)  # type: ignore[arg-type]
            if not (partial / dataset.images).is_dir():
                raise shutil.ReadError(f"it has no folder {dataset.images}")
        except (shutil.ReadError, tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
            shutil.rmtree(partial, ignore_errors=True)
            archive.unlink()
            raise ElccError(f"The download of {name} is not a whole archive: {error}.") from None
        partial.rename(folder)
        archive.unlink()
    return folder / dataset.images


def register(project: Project, name: str, path: str) -> str:
    """Name a source in params.yaml, with the published variants that used it.

    Each copies the settings of the variant that `corresponds_to` it. Lines are inserted as
    text, so that comments and layout stay as they are.
    """
    if project.home != project.root:
        raise ElccError("Run this in a clone of elcc, which has the params.yaml to add to.")
    published = {
        f"{variant.partition('/')[0]}/{own['corresponds_to']}": own
        for variant, own in project.params.image_variants.items()
        if "corresponds_to" in own
    }
    sources = {variant.partition("/")[2].partition("-")[0]: None for variant in published}
    if name not in sources:
        raise unknown("dataset", name, sources)
    if name in project.params.images:
        return f"params.yaml already names {name}, at {project.params.images[name].path}."
    added = {
        variant: {key: value for key, value in own.items() if key != "corresponds_to"}
        | {"images": name}
        for variant, own in published.items()
        if f"{variant}-".partition("/")[2].startswith(f"{name}-")
        and variant not in project.variants
    }
    text = (project.home / "params.yaml").read_text()
    for section, entries in (("images", {name: {"path": path}}), ("image_variants", added)):
        heading = re.search(rf"^{section}:[ \t]*(#.*)?\n(?:\s*#.*\n)*( +)", text, re.MULTILINE)
        if heading is None:
            raise ElccError(f"params.yaml has no indented block `{section}:` to add to.")
        lines = "".join(
            f"{heading[2]}{key}: {yaml.safe_dump(value, default_flow_style=True, width=2**20)}"
            for key, value in entries.items()
        )
        text = text[: heading.start(2)] + lines + text[heading.start(2) :]
    files.write(project.home / "params.yaml", text)
    return f"params.yaml now names {name}. `elcc build '{name}*'` builds:\n  " + "\n  ".join(added)
