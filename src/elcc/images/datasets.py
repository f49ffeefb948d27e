"""The image datasets that the published corpora used, and a small open one to try."""

import re
import shutil
import tarfile
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from elcc.project.project import Project
from elcc.project.sources import BUILT_IN
from elcc.support import files
from elcc.support.errors import ElccError, require, unknown


class Dataset(NamedTuple):
    url: str
    images: str  # the folder of images inside the archive


GROCERY = "fc80ba90f803d79d0383df52c5a4ac5de99ff6fc"  # a commit of its makers' repository
DOWNLOADS = {
    "grocery": Dataset(
        f"https://github.com/marcusklasson/GroceryStoreDataset/archive/{GROCERY}.zip",
        f"GroceryStoreDataset-{GROCERY}/dataset",
    ),
    "coco_2014": Dataset("http://images.cocodataset.org/zips/train2014.zip", "train2014"),
    "cub": Dataset(
        "https://data.caltech.edu/records/65de6-vp158/files/CUB_200_2011.tgz", "CUB_200_2011/images"
    ),
}
TORCHVISION = {"encoder": "timm/resnet18.tv_in1k"}  # the weights of upstream's ResNet-18
# What a dataset's entry under `images` holds besides its path.
OPTIONS: dict[str, dict[str, Any]] = {
    "cc": TORCHVISION,
    "coco_2014": TORCHVISION | {"held_out": 5000},
    "cub": TORCHVISION,
    "grocery": {"size": 128},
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


def _published(project: Project) -> dict[str, dict[str, dict]]:
    """By dataset, its variants, with the settings of those on the built-in source.

    The paper's datasets have the published variants that used them, and `grocery` has all.
    """
    found: dict[str, dict[str, dict]] = {"grocery": {}}
    for variant, own in project.params.image_variants.items():
        if own["images"] == BUILT_IN and (name := own.get("corresponds_to")):
            renamed = variant.replace(f"/{BUILT_IN}", "/grocery")
            found["grocery"][renamed] = own | {"images": "grocery"}
            dataset = name.partition("-")[0]
            settings = {key: value for key, value in own.items() if key != "corresponds_to"}
            system = variant.partition("/")[0]
            found.setdefault(dataset, {})[f"{system}/{name}"] = settings | {"images": dataset}
    return found


def check_listed(project: Project) -> None:
    """Stop if a known dataset is named, but no variant uses it."""
    used = {own.get("images") for own in project.params.image_variants.values()}
    for name in (project.params.images.keys() & _published(project).keys()) - used:
        raise ElccError(
            f"params.yaml names the images {name}, but no variant uses them. "
            f"`elcc add-images {name}` lists its variants there."
        )


def register(project: Project, name: str, path: str | None) -> str:
    """Name a source in params.yaml, unless it is named, and list its variants.

    Lines are inserted as text, so that comments and layout stay as they are.
    """
    if project.home != project.root:
        raise ElccError("Run this in a clone of elcc, which has the params.yaml to add to.")
    published, named = _published(project), project.params.images.get(name)
    if name not in published:
        raise unknown("dataset", name, published)
    if named is None and path is None:
        raise ElccError(f"Give the path of {name}, which params.yaml does not name yet.")
    if named and path not in (None, named.path):
        raise ElccError(f"params.yaml already names {name}, at {named.path}. Edit that line.")
    source = {} if named else {name: {"path": path} | OPTIONS.get(name, {})}
    added = {key: own for key, own in published[name].items() if key not in project.variants}
    text = (project.home / "params.yaml").read_text()
    for section, entries in (("images", source), ("image_variants", added)):
        heading = re.search(rf"^{section}:[ \t]*(#.*)?\n(?:\s*#.*\n)*( +)", text, re.MULTILINE)
        if heading is None:
            raise ElccError(f"params.yaml has no indented block `{section}:` to add to.")
        lines = "".join(
            f"{heading[2]}{key}: {yaml.safe_dump(value, default_flow_style=True, width=2**20)}"
            for key, value in entries.items()
        )
        text = text[: heading.start(2)] + lines + text[heading.start(2) :]
    files.write(project.home / "params.yaml", text)
    return f"params.yaml now names {name}. `elcc build '{name}*'` builds:\n  " + "\n  ".join(
        published[name]
    )
