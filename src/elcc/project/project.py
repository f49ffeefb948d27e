"""Where things are: the project's folders, its systems, and the variants in params.yaml."""

import fnmatch
import functools
import hashlib
import importlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

import elcc.ecs
from elcc.project import schemas
from elcc.support import yaml_files
from elcc.support.errors import ElccError, unknown

PACKAGE = Path(__file__).parents[1]
# A wheel carries params.yaml and ecs/ inside the package; a checkout has them at its root.
BUNDLED = PACKAGE if (PACKAGE / "params.yaml").exists() else PACKAGE.parents[1]
NOT_CODE = ("README.md", "metadata.yml")
# The parts of the package whose edits change what is trained, or embedded.
TRAINING_CODE = ("engine", "corpus/writer.py", "settings.py")
FEATURE_CODE = ("images/embeddings.py",)
ANALYSIS_CODE = ("analysis", "corpus", "reading")
EMBEDDING_CODE = ("images/embed.py", "images/folders.py", "images/photos.py", "images/resnet.py")


@dataclass(frozen=True)
class Job:
    """All that decides a run. DVC retrains a variant when this changes."""

    system: str
    variant: str
    scale: str
    params: dict[str, Any]
    code: str  # a hash of the code that trains it
    images: dict[str, Any] | None = None
    command: list[str] | None = None
    corresponds_to: str | None = None  # the published corpus that it stands in for

    @property
    def name(self) -> str:
        return f"{self.system}/{self.variant}"

    @functools.cached_property
    def fingerprint(self) -> str:
        return digest(msgspec.to_builtins(self))


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def code_digest(base: Path, names: tuple[str, ...] = (".",)) -> str:
    """Of the files under `names`, but for hidden ones, caches and environments."""
    found: dict[str, str] = {}

    def visit(path: Path) -> None:
        if path.is_file():
            content = path.read_bytes().replace(b"\r\n", b"\n")
            found[path.relative_to(base).as_posix()] = hashlib.sha256(content).hexdigest()
        elif not any((path / mark).exists() for mark in ("pyvenv.cfg", "conda-meta")):
            for child in path.iterdir():
                if not child.name.startswith((".", "__pycache__")) and child.name not in NOT_CODE:
                    visit(child)

    for name in names:
        visit(base / name)
    return digest(found)


def analysis_digest() -> str:
    return code_digest(PACKAGE, ANALYSIS_CODE)


class Project:
    """The nearest folder above with a params.yaml and ecs/; or else the current folder, with
    the systems and settings that elcc ships with."""

    def __init__(self, start: Path | None = None):
        start = (start or Path.cwd()).resolve()
        above = (p for p in (start, *start.parents) if (p / "params.yaml").is_file())
        home = next((folder for folder in above if (folder / "ecs").is_dir()), None)
        self.root, self.home = home or start, home or BUNDLED
        self._digest = functools.cache(code_digest)
        self.corpora = self.root / "data" / "corpora"
        self.runs = self.root / "data" / "runs"  # runs with other seeds or settings
        self.published = self.root / "data" / "published"
        self.embeddings = self.root / "data" / "embeddings"
        self.configs = self.root / "data" / "configs"
        self.work = self.root / "data" / "work"  # checkpoints, logs and locks

    @property
    def uses_dvc(self) -> bool:
        return (self.root / "dvc.yaml").is_file() and (self.root / ".dvc").is_dir()

    @functools.cached_property
    def params(self) -> schemas.Params:
        content = yaml_files.read(self.home / "params.yaml")
        return schemas.convert(content, schemas.Params, "params.yaml")

    @functools.cached_property
    def systems(self) -> dict[str, schemas.SystemMetadata]:
        return {
            schemas.check_name(path.parent.name, "system"): schemas.convert(
                yaml_files.read(path), schemas.SystemMetadata, f"ecs/{path.parent.name}/{path.name}"
            )
            for path in sorted(self.home.glob("ecs/*/metadata.yml"))
        }

    def system(self, name: str) -> schemas.SystemMetadata:
        if name not in self.systems:
            raise unknown("system", name, self.systems)
        return self.systems[name]

    def module(self, system: str, name: str) -> ModuleType:
        self.system(system)
        if not (self.home / "ecs" / system / f"{name}.py").is_file():
            raise ElccError(f"ecs/{system} needs a {name}.py, or a command in its metadata.yml.")
        elcc.ecs.__path__[:] = [str(self.home / "ecs")]
        return importlib.import_module(f"elcc.ecs.{system}.{name}")

    @functools.cached_property
    def variants(self) -> dict[str, dict[str, Any]]:
        """Each variant's own settings, by `system/variant`."""
        params, found = self.params, dict[str, dict[str, Any]]()
        for system in params.systems:
            self.system(system)
        for name, own in (*params.variants.items(), *params.image_variants.items()):
            system, _, variant = name.partition("/")
            self.system(system)
            schemas.check_name(variant, "variant")
            if name.lower() in map(str.lower, found):
                raise ElccError(f"params.yaml lists {name} twice.")
            if ("images" in (own or {})) != (name in params.image_variants):
                raise ElccError(
                    f"params.yaml: {name} belongs under image_variants if it names `images`, "
                    "and under variants if it does not."
                )
            found[name] = own or {}
        return found

    def matching(self, patterns: Sequence[str], names: Iterable[str] | None = None) -> list[str]:
        """Variants whose name, system or own name fits a pattern; all, given no pattern."""
        names = list(self.variants if names is None else names)
        chosen = set() if patterns else set(names)
        for pattern in patterns:
            hits = [n for n in names if fnmatch.filter([n, *n.split("/")], pattern.rstrip("/"))]
            if not hits:
                parts = names if "/" in pattern else [p for n in names for p in n.split("/")]
                raise unknown("system or variant", pattern, parts)
            chosen.update(hits)
        return [name for name in names if name in chosen]

    def source(self, name: str) -> dict[str, Any]:
        """All that decides an image source's embeddings."""
        if name not in self.params.images:
            raise unknown("image source", name, self.params.images)
        source = self.params.images[schemas.check_name(name, "image source")]
        if (source.path is None) != (name == schemas.BUILT_IN):
            raise ElccError(
                f"params.yaml: {schemas.BUILT_IN} is the built-in image source and takes no path; "
                f"every other source needs one, and {name} breaks that rule."
            )
        code = self._digest(PACKAGE, EMBEDDING_CODE)
        return {"source": name, **msgspec.structs.asdict(source), "code": code}

    def job(self, name: str, overrides: Mapping[str, Any] | None = None) -> Job:
        """A variant's defaults, then its own settings, the paper's scale, and the overrides."""
        system, _, variant = name.partition("/")
        command = self.system(system).command
        if name not in self.variants:
            siblings = [n.split("/")[1] for n in self.variants if n.startswith(f"{system}/")]
            raise unknown(f"variant of {system}", variant, siblings)
        block, own = self.params.systems.get(system, schemas.SystemBlock()), self.variants[name]
        overrides = dict(overrides or {})
        scale = overrides.pop("scale", self.params.scale)
        if scale not in ("standard", "paper"):
            raise unknown("scale", str(scale), ("standard", "paper"))
        own_paper = schemas.convert(own.get("paper", {}), dict[str, Any], f"{name}, paper")
        params = block.defaults | own | (block.paper | own_paper if scale == "paper" else {})
        params.pop("paper", None)
        corresponds_to = params.pop("corresponds_to", variant)
        code = [self._digest(self.home / "ecs" / system)]
        if command:
            for key in overrides.keys() - {*params, "seed"}:
                raise unknown("setting", key, params)
            params = {"seed": 0} | params | overrides
        else:
            kind = self.module(system, "settings").Settings
            params = msgspec.structs.asdict(schemas.convert(params | overrides, kind, name))
            features = FEATURE_CODE if params.get("images") else ()
            code.append(self._digest(PACKAGE, TRAINING_CODE + features))
        images = self.source(params["images"]) if params.get("images") else None
        if images and not f"{variant}-".startswith(f"{images['source']}-"):
            raise ElccError(
                f"{name} would use the images {images['source']!r}. A corpus is named after its "
                f"data: list it in params.yaml under a name that starts with {images['source']}."
            )
        return Job(system, variant, scale, params, digest(code), images, command, corresponds_to)
