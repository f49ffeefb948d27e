import io
import shutil
import tarfile
import types

import numpy as np
import pyarrow.parquet as pq
import pytest
import servers
from conftest import ROOT
from PIL import Image

from elcc.images import folders, photos
from elcc.images.embed import embed
from elcc.images.embeddings import Embeddings
from elcc.pipeline import embedding
from elcc.project.project import Project
from elcc.project.sources import Source
from elcc.support.errors import ElccError


def picture(mode="RGB", colour=(200, 30, 30), format="PNG", size=(40, 20), **options):
    content = io.BytesIO()
    Image.new(mode, size, colour).save(content, format, **options)
    return content.getvalue()


def embedded(sandbox, **source):
    embed("test", Source(size=64, **source), sandbox.root, sandbox / "out", lambda *_: None, "")
    return Embeddings(sandbox / "out")


def test_awkward_images_load_as_they_look(sandbox):
    turned = Image.Exif()
    turned[0x0112] = 6
    cases = {
        "grey.jpg": (picture("L", 100, "JPEG"), (100, 100, 100)),
        "deep.png": (picture("I;16", 25700), (100, 100, 100)),
        "cmyk.JPG": (picture("CMYK", (0, 255, 255, 0), "JPEG"), (255, 0, 0)),
        "clear.png": (picture("RGBA", (0, 0, 0, 0)), (255, 255, 255)),
        "palette.gif": (picture("P", 0, "GIF", transparency=0), (255, 255, 255)),
        "turned.jpeg": (picture(format="JPEG", exif=turned), (200, 30, 30)),
    }
    for name, (content, _) in cases.items():
        sandbox.write(name, content)
    for stray in ("notes.txt", "._grey.jpg", ".cache/a.png", "Thumbs.db"):
        sandbox.write(stray, "no image")
    loaded = {found.id: found.load() for found in folders.pictures(sandbox.root)}
    assert loaded.keys() == cases.keys()
    for name, (_, colour) in cases.items():
        assert loaded[name].getpixel((5, 5)) == pytest.approx(colour, abs=3), name
    assert loaded["turned.jpeg"].size == (20, 40)


def test_folders_and_shards_give_the_same_embeddings(sandbox):
    names = ["train/cat/1.png", "train/dog/2.png", "val/3.png"]
    (sandbox / "shards").mkdir()
    with tarfile.open(sandbox / "shards/0.tar", "w") as shard:
        for number, name in enumerate(names):
            shard.add(
                sandbox.write(f"tree/{name}", picture(colour=(number * 99, 9, 9))), f"{number}.png"
            )
            shard.add(sandbox.write("label", str(number)), f"{number}.cls")
    tree = embedded(sandbox, path="tree")
    vectors = tree.read(np.arange(3))
    assert pq.read_table(sandbox / "out/rows.parquet")["id"].to_pylist() == names
    assert (tree.classes, tree.held_out.tolist()) == (["cat", "dog"], [False, False, True])
    assert len(np.unique(vectors, axis=0)) == 3
    shards = embedded(sandbox, path="shards")
    assert shards.classes == ["0", "1", "2"]
    assert (shards.read(np.arange(3)) == vectors).all()

    sandbox.write("tree/val/cut.png", picture()[:50])
    with pytest.raises(ElccError, match=r"cut\.png cannot be read"):
        embedded(sandbox, path="tree")


def test_ready_features_stream_through_unchanged(sandbox):
    matrix = np.random.default_rng(0).normal(size=(40_000, 3)).astype(np.float32)
    np.save(sandbox / "features.npy", matrix)
    images, rows = embedded(sandbox, path="features.npy"), np.array([[7, 8], [39_999, 0]])
    assert (np.load(sandbox / "out/embeddings.npy") == matrix).all()
    assert (images.read(rows) == matrix[rows]).all()
    assert images.held_out.sum() == 4000


def test_stored_agents_need_the_same_images_but_not_the_same_embedding_code(urns):
    np.save(urns / "a.npy", np.ones((9, 3)))
    urns.add_params({"images": {"mine": {"path": "a.npy"}}})
    project, params = Project(urns.root), {"images": "mine"}
    then = embedding.embeddings(project, params).record | {"fingerprint": "of earlier code"}
    run = types.SimpleNamespace(params=params, images=then)
    assert embedding.as_trained_on(project, run).count == 9
    np.save(urns / "a.npy", np.ones((8, 3)))
    embedding.embed(project, "mine")
    with pytest.raises(ElccError, match="has changed since these agents were trained: rows"):
        embedding.as_trained_on(project, run)


def test_photos_hold_out_whole_regions():
    sides = {}
    for found in photos.pictures():
        assert sides.setdefault(found.label, found.held_out) == found.held_out
    assert sum(sides.values()) * photos.CROPS >= 2 * 1024
    first, again = (np.array(next(photos.pictures()).load()) for _ in range(2))
    assert (first == again).all()


@pytest.mark.parametrize(
    ("dataset", "format", "image", "variant"),
    [
        ("coco_2014", "zip", "train2014/COCO_train2014_000000000009.jpg", "coco_2014"),
        (
            "cub",
            "gztar",
            "CUB_200_2011/images/001.Albatross/Albatross_0001_796111.jpg",
            "cub-concept",
        ),
    ],
)
def test_one_command_fetches_a_dataset(sandbox, dataset, format, image, variant):
    shutil.copytree(ROOT / "ecs", sandbox / "ecs")
    shutil.copy(ROOT / "params.yaml", sandbox.root)
    sandbox.write(f"content/{image}", picture(format="JPEG"))
    archive = (
        sandbox / shutil.make_archive(sandbox / "a", format, sandbox / "content")
    ).read_bytes()
    with servers.files(lambda path: (archive[: 60 if path == "/cut" else None], {})) as url:
        assert "not a whole" in sandbox.elcc(
            "fetch-images", dataset, "--url", f"{url}/cut", fails=True
        )
        assert variant in sandbox.elcc("fetch-images", dataset, "--url", url)
    project = Project(sandbox.root)
    source = project.job(project.matching([variant])[0]).images
    assert [p.load().size for p in folders.pictures(sandbox / source["path"])] == [(40, 20)]
