import io
import os
import shutil
import tarfile
import types

import jax
import numpy as np
import pyarrow.parquet as pq
import pytest
import servers
from conftest import ROOT
from PIL import Image

from elcc.images import datasets, encoding, photos, resnet, source, thumbnails
from elcc.images.embed import embed
from elcc.images.embeddings import Embeddings
from elcc.pipeline import embedding
from elcc.project.project import Project
from elcc.project.sources import Source
from elcc.support.errors import ElccError

# Orientation 6, beside a resolution that is stored as text.
MISTYPED_EXIF = b"Exif\0\0" + bytes.fromhex(
    "49492a00 08000000 0200 1201 0300 01000000 06000000 1a01 0200 04000000 61626300 00000000"
)


def picture(mode="RGB", colour=(200, 30, 30), format="PNG", size=(40, 20), **options):
    content = io.BytesIO()
    Image.new(mode, size, colour).save(content, format, **options)
    return content.getvalue()


def embedded(sandbox, report=lambda *_: None, **source):
    places = sandbox.root, sandbox / "out", sandbox / "work"
    embed("test", Source(size=64, **source), *places, report, "fingerprint")
    return Embeddings(sandbox / "out", sandbox.root)


def listed(path, notes=None):
    return list(source.pictures(str(path), ROOT, [].append if notes is None else notes.append)[0])


def tar(members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, stored in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(stored)
            archive.addfile(member, io.BytesIO(stored))
    return content.getvalue()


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
        "garbled.jpg": (picture(format="JPEG", exif=b"Exif\0\0II*\0\xff\xff"), (200, 30, 30)),
        "mistyped.jpg": (picture(format="JPEG", exif=MISTYPED_EXIF), (200, 30, 30)),
    }
    for name, (content, _) in cases.items():
        sandbox.write(name, content)
    for stray in ("notes.txt", "._grey.jpg", ".cache/a.png", "Thumbs.db"):
        sandbox.write(stray, "no image")
    loaded = {found.id: found.load() for found in listed(sandbox.root)}
    assert loaded.keys() == cases.keys()
    for name, (_, colour) in cases.items():
        assert loaded[name].getpixel((5, 5)) == pytest.approx(colour, abs=3), name
    assert loaded["turned.jpeg"].size == loaded["mistyped.jpg"].size == (20, 40)


JPEG = picture(format="JPEG")
KAGGLE = "ILSVRC/Data/CLS-LOC"
# Each layout's files, then each picture's class and whether it is held out, and what is said.
LAYOUTS = {
    "ImageNet's own archives": (
        {
            "ILSVRC2012_devkit_t12.tar.gz": tar({"data/meta.mat": b"."}),
            "ILSVRC2012_img_test_v10102019.tar": tar({"test/ILSVRC2012_test_00000001.JPEG": JPEG}),
            "ILSVRC2012_img_train.tar": tar(
                {f"{n}.tar": tar({f"{n}_18.JPEG": JPEG}) for n in ("n01440764", "n01443537")}
            ),
            "ILSVRC2012_img_val.tar": tar({"ILSVRC2012_val_00000001.JPEG": JPEG}),
        },
        [("n01440764", False), ("n01443537", False), (None, True)],
        "test split",
    ),
    "Kaggle's ImageNet": (
        {
            f"{KAGGLE}/test/ILSVRC2012_test_00000001.JPEG": JPEG,
            f"{KAGGLE}/train/n01440764/n01440764_18.JPEG": JPEG,
            f"{KAGGLE}/val/ILSVRC2012_val_00000001.JPEG": JPEG,
            "ILSVRC/Annotations/CLS-LOC/val/ILSVRC2012_val_00000001.xml": b"<annotation/>",
            "LOC_val_solution.csv": (
                b"ImageId,PredictionString\nILSVRC2012_val_00000001,n01751748 111 108 441 193 \n"
            ),
        },
        [("n01440764", False), ("n01751748", True)],
        "test split",
    ),
    "a flat val": (
        {"train/n01440764/a.JPEG": JPEG, "val/b.JPEG": JPEG},
        [("n01440764", False), (None, True)],
        "",
    ),
    "Tiny ImageNet": (
        {
            "train/n01443537/images/n01443537_0.JPEG": JPEG,
            "val/images/val_0.JPEG": JPEG,
            "val/val_annotations.txt": b"val_0.JPEG\tn03444034\t0\t32\t44\t62\r\n\r\n",
        },
        [("n01443537", False), ("n03444034", True)],
        "",
    ),
    "shards named for splits": (
        {
            f"cc3m-{split}-0000.tar": tar({"000000000.jpg": JPEG, "000000000.txt": b"a caption"})
            for split in ("train", "validation")
        },
        [(None, False), (None, True)],
        "",
    ),
    "img2dataset's folders": (
        {"00000/000000000.jpg": JPEG, "00001/000010000.jpg": JPEG, "00000_stats.json": b"{}"},
        [(None, None), (None, None)],
        "",
    ),
    "numbered classes": (
        {"00000/00000_00000.ppm": JPEG, "00001/00000_00000.ppm": JPEG},
        [("00000", None), ("00001", None)],
        "",
    ),
    "COCO": (
        {"images/train2014/a.jpg": JPEG, "images/val2014/b.jpg": JPEG},
        [(None, False), (None, True)],
        "",
    ),
    "CUB's root": (
        {f"CUB_200_2011/images/{bird}/a.jpg": JPEG for bird in ("001.Albatross", "002.Auklet")},
        [("001.Albatross", None), ("002.Auklet", None)],
        "",
    ),
    "a class named train": (
        {"boat/a.jpg": JPEG, "train/a.jpg": JPEG},
        [("boat", None), ("train", None)],
        "",
    ),
    "icons beside the splits": (
        {"iconic/a.jpg": JPEG, "test/Fruit/Kiwi/a.jpg": JPEG, "train/Fruit/Kiwi/a.jpg": JPEG},
        [("Fruit/Kiwi", True), ("Fruit/Kiwi", False)],
        "iconic",
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_datasets_as_they_are_distributed(sandbox, layout):
    content, expected, said = LAYOUTS[layout]
    for name, stored in content.items():
        sandbox.write(name, stored)
    found = listed(sandbox.root, notes := [])
    assert [(one.label, one.held_out) for one in found] == expected
    assert all(one.load().size == (40, 20) for one in found)
    assert len(notes) == bool(said)
    assert said in "".join(notes)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"train/n01440764.tar": tar({"a.JPEG": JPEG}), "val/b.JPEG": JPEG}, "both images"),
        ({"cub.tgz": tar({"images/1/a.jpg": JPEG, "images/2/b.jpg": JPEG})}, "Unpack it"),
        ({"0.tar": tar({"a.jpg": JPEG}), "val.tar": tar({"b.jpg": JPEG})}, "0.tar is not"),
        (
            {"train/n1/a.jpg": JPEG, "val/val_0.jpg": JPEG, "val_annotations.txt": b""},
            "lacks val_0",
        ),
        ({"train2014.zip": b"PK"}, "unpack a .zip"),
        ({"0.tar": tar({"a.jpg": JPEG})[:600]}, "damaged"),
    ],
)
def test_doubtful_layouts_are_refused_by_name(sandbox, content, cause):
    for name, stored in content.items():
        sandbox.write(name, stored)
    with pytest.raises(ElccError, match=cause):
        listed(sandbox.root)


def test_embedding_skips_what_it_cannot_read_and_resumes(sandbox, monkeypatch, caplog):
    for number in range(6):
        sandbox.write(f"tree/{number}.png", picture(colour=(number * 40, 9, 9)))
    sandbox.write("tree/4.png", picture()[:50])
    monkeypatch.setattr(encoding, "PART", 2)
    whole = embedded(sandbox, path="tree")
    assert (whole.count, whole.record["skipped"]) == (5, 1)
    assert "4.png cannot be read" in caplog.text
    assert "4.png" in (sandbox / "out/skipped.txt").read_text()

    def stop_at_four(done, _):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        embedded(sandbox, stop_at_four, path="tree")
    os.utime(sandbox / "tree/0.png", (0, 0))
    encode, again = encoding._encode, []
    monkeypatch.setattr(
        encoding, "_encode", lambda part, *rest: (again.append(part[0].id), encode(part, *rest))
    )
    assert embedded(sandbox, path="tree").record == whole.record
    assert again == ["0.png", "4.png"]
    assert not (sandbox / "work").exists()


def test_thumbnails_show_the_rows_and_classes_asked_for(sandbox):
    for name, red in (("a/0.png", 10), ("a/1.png", 90), ("b/2.png", 170)):
        sandbox.write(f"tree/{name}", picture(colour=(red, 0, 0)))
    record, places = embedded(sandbox, path="tree").record, (sandbox / "out", sandbox.root)
    found = thumbnails.thumbnails(record, *places, rows=[1], classes=["a", "b"], size=8)
    assert {key: one.getpixel((7, 7))[0] for key, one in found.items()} == {
        1: 90,
        "a": 10,
        "b": 170,
    }
    with pytest.raises(ElccError, match="embedded anew"):
        thumbnails.thumbnails(record | {"sha256": ""}, *places, rows=[1], size=8)


def test_the_resnets_pooling_has_the_right_gradient():
    maps, weights = (np.random.default_rng(n).random((2, 7, 7, 3), np.float32) for n in range(2))
    weights = weights[:, :4, :4]
    found = jax.jit(jax.grad(lambda maps: (resnet._max_pooled(maps) * weights).sum()))(maps)
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(maps, ((0, 0), (1, 1), (1, 1), (0, 0))), (3, 3), (1, 2)
    )[:, ::2, ::2]
    expected = np.zeros_like(maps)
    for image, x, y, channel in np.ndindex(weights.shape):
        down, across = divmod(windows[image, x, y, channel].argmax(), 3)
        place = image, 2 * x + down - 1, 2 * y + across - 1, channel
        expected[place] += weights[image, x, y, channel]
    np.testing.assert_allclose(found, expected, atol=1e-6)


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
            "grocery",
            "zip",
            f"{datasets.DOWNLOADS['grocery'].images}/train/Fruit/Kiwi/Kiwi_001.jpg",
            "grocery-10x10",
        ),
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
    path = project.job(project.matching([variant])[0]).images["path"]
    assert [p.load().size for p in listed(sandbox / path)] == [(40, 20)]


@pytest.mark.parametrize("given_split", [False, True])
def test_concept_games_split_classes_as_upstream_splits_cub(given_split):
    """Whether or not the source holds out some images of every class."""
    galleries = Project(ROOT).module("generalizations-mu-goodman", "galleries")
    labels = np.arange(200).repeat(10)
    held_out = np.arange(2000) % 2 == 0 if given_split else labels >= 150
    held_out[:10] = given_split  # one class that is held out whole changes nothing
    images = types.SimpleNamespace(labels=labels, held_out=held_out, has_split=given_split)
    parts = galleries.Photographs(5, types.SimpleNamespace(images=images)).parts
    found = [[labels[rows[0]] for rows in part] for part in parts]
    assert found == [[*range(100)], [*range(100, 150)], [*range(150, 200)]]
