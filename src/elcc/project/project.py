"""Where things are: the project's folders, its systems, and the variants in params.yaml."""

import fnmatch
import functools
import importlib
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

import elcc.ecs
from elcc.project import schemas
from elcc.project.code import PACKAGE, Code, Hashes
from elcc.project.jobs import RECIPES, Job, digest, layered
from elcc.project.sources import BUILT_IN
from elcc.records.run import Recipe
from elcc.settings import Settings
from elcc.support import shapes, yaml_files
from elcc.support.errors import ElccError, unknown

# A wheel carries params.yaml and ecs/ inside the package; a checkout has them at its root.
BUNDLED = PACKAGE if (PACKAGE / "params.yaml").exists() else PACKAGE.parents[1]
# Where the package's share of each kind of work begins. What these import counts too.
TRAINING_CODE = ("engine/running.py", "support/device.py")
FEATURE_CODE = "images/embeddings.py"
EMBEDDING_CODE = "images/embed.py"
ANALYSIS_CODE = ("analysis/suite.py", "collection/excerpts.py")
GROUPS = ("paper", "additions")  # patterns for the ELCC paper's systems, and for all others


class Project:
    """The nearest folder above with a params.yaml and ecs/; or else the current folder, with
    the systems and settings that elcc ships with."""

    def __init__(self, start: Path | None = None):
        start = (start or Path.cwd()).resolve()
        above = (p for p in (start, *start.parents) if (p / "params.yaml").is_file())
        home = next((folder for folder in above if (folder / "ecs").is_dir()), None)
        self.root, self.home = home or start, home or BUNDLED
        self._code = Code(self.home / "ecs")
        self._sources: dict[tuple, Hashes] = {}
        self.image_versions: dict[str, str] = {}  # of each source's files, which are looked at once
        self.corpora = self.root / "data" / "corpora"
        self.runs = self.root / "data" / "runs"  # runs with other seeds or settings
        self.studies = self.root / "studies"  # a file for each
        self.study_runs = self.root / "data" / "studies"  # a folder for each
        self.published = self.root / "data" / "published"
        self.embeddings = self.root / "data" / "embeddings"
        self.configs = self.root / "data" / "configs"
        self.work = self.root / "data" / "work"  # checkpoints, logs and locks

    @property
    def has_pipeline(self) -> bool:
        return (self.root / "dvc.yaml").is_file() and (self.root / ".dvc").is_dir()

    @property
    def uses_dvc(self) -> bool:
        """DVC needs git, which a ZIP download lacks."""
        in_git = any((folder / ".git").exists() for folder in (self.root, *self.root.parents))
        return self.has_pipeline and in_git

    @property
    def workspace(self) -> Path:
        """The root; but for `dvc exp run --temp` or `--queue`, the one that this is a copy of."""
        original = Path(os.environ.get("DVC_ROOT") or self.root).resolve()
        return original if self.root.is_relative_to(original / ".dvc") else self.root

    @functools.cached_property
    def params(self) -> schemas.Params:
        content = yaml_files.read(self.home / "params.yaml")
        return shapes.convert(content, schemas.Params, "params.yaml")

    @functools.cached_property
    def systems(self) -> dict[str, schemas.SystemMetadata]:
        return {
            shapes.check_name(path.parent.name, "system"): shapes.convert(
                yaml_files.read(path), schemas.SystemMetadata, f"ecs/{path.parent.name}/{path.name}"
            )
            for path in sorted(self.home.glob("ecs/*/metadata.yml"))
        }

    def system(self, name: str) -> schemas.SystemMetadata:
        if name not in self.systems:
            raise unknown("system", name, self.systems)
        return self.systems[name]

    def group(self, name: str) -> set[str]:
        """The systems in one of `GROUPS`."""
        return {system for system, own in self.systems.items() if GROUPS[own.addition] == name}

    def recipes(self, system: str) -> dict[Recipe, Path]:
        """Each recipe's folder. A system with one recipe may keep it in its own folder."""
        folder = self.home / "ecs" / system
        found = {name: folder / name for name in RECIPES if (folder / name / "system.py").is_file()}
        return found if found and not self.system(system).command else {"original": folder}

    def recipe(self, system: str, wanted: str) -> Recipe:
        """The recipe asked for, or else the one that the system has."""
        if wanted not in RECIPES:
            raise unknown("recipe", str(wanted), RECIPES)
        return min(self.recipes(system), key=lambda name: name != wanted)

    def module(self, system: str, name: str) -> ModuleType:
        self.system(system)
        file = f"{name.replace('.', '/')}.py"
        if not (self.home / "ecs" / system / file).is_file():
            raise ElccError(f"ecs/{system} needs a {file}, or a command in its metadata.yml.")
        elcc.ecs.__path__[:] = [str(self.home / "ecs")]
        return importlib.import_module(f"elcc.ecs.{system}.{name}")

    def recipe_module(self, system: str, recipe: Recipe, name: str) -> ModuleType:
        below = self.recipes(system)[recipe].relative_to(self.home / "ecs" / system)
        return self.module(system, ".".join([*below.parts, name]))

    def settings_type(self, system: str, recipe: Recipe) -> type[Settings]:
        return self.recipe_module(system, recipe, "settings").Settings

    @functools.cached_property
    def analysis_code(self) -> str:
        return digest(self._code.of_package(*ANALYSIS_CODE))

    @functools.cached_property
    def variants(self) -> dict[str, dict[str, Any]]:
        """Each variant's own settings, by `system/variant`."""
        params, found = self.params, dict[str, dict[str, Any]]()
        for system in params.systems:
            self.system(system)
        for name, own in (*params.variants.items(), *params.image_variants.items()):
            system, _, variant = name.partition("/")
            self.system(system)
            shapes.check_name(variant, "variant")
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
        """Variants whose name, system, group or own name fits a pattern; all, given no pattern."""
        names = list(self.variants if names is None else names)
        chosen = set() if patterns else set(names)
        for pattern in patterns:
            hits = [n for n in names if fnmatch.filter([n, *n.split("/")], pattern.rstrip("/"))]
            if not hits and pattern in GROUPS:
                hits = [n for n in names if self.group(pattern).intersection(n.split("/")[-2:-1])]
            if not hits:
                parts = names if "/" in pattern else [p for n in names for p in n.split("/")]
                raise unknown("system or variant", pattern, parts)
            chosen.update(hits)
        return [name for name in names if name in chosen]

    def source(self, name: str) -> dict[str, Any]:
        """All that decides an image source's embeddings."""
        if name not in self.params.images:
            raise unknown("image source", name, self.params.images)
        source = self.params.images[shapes.check_name(name, "image source")]
        if (source.path is None) != (name == BUILT_IN):
            raise ElccError(
                f"params.yaml: {BUILT_IN} is the built-in image source and takes no path; "
                f"every other source needs one, and {name} breaks that rule."
            )
        code = digest(self._code.of_package(EMBEDDING_CODE))
        return {"source": name, **msgspec.structs.asdict(source), "code": code}

    def source_fingerprint(self, name: str) -> str:
        return digest(self.source(name))

    def job(self, name: str, overrides: Mapping[str, Any] | None = None) -> Job:
        """A variant as params.yaml gives it, with the overrides on top."""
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
        recipe = self.recipe(system, overrides.pop("recipe", self.params.recipe))
        if len(self.recipes(system)) > 1 and getattr(block, recipe) is None:
            raise ElccError(
                f"params.yaml has no settings for the recipe {recipe} of {system}. If the file "
                "is from before systems had two recipes, take the one that came with this elcc, "
                "and put your changes under `tuned:` there; `recipe: tuned` then gives the "
                "corpora that you had."
            )
        params = layered(name, block, own, recipe, scale)
        corresponds_to = params.pop("corresponds_to", variant)
        if command:
            for key in overrides.keys() - {*params, "seed"}:
                raise unknown("setting", key, params)
            params = {"seed": 0} | params | overrides
        else:
            kind, where = self.settings_type(system, recipe), f"{name} ({recipe})"
            params = msgspec.structs.asdict(shapes.convert(params | overrides, kind, where))
        images = self.source(params["images"]) if params.get("images") else None
        if images and not f"{variant}-".startswith(f"{images['source']}-"):
            raise ElccError(
                f"{name} would use the images {images['source']!r}. A corpus is named after its "
                f"data: list it in params.yaml under a name that starts with {images['source']}."
            )
        sources = self._training_code(system, recipe, params)
        return Job(system, variant, recipe, scale, params, sources, images, command, corresponds_to)

    def _training_code(self, system: str, recipe: Recipe, params: dict[str, Any]) -> Hashes:
        # A setting may name a file of the system's.
        words = frozenset(
            re.findall(r'"(.*?)"', json.dumps([*params.values()], ensure_ascii=False))
        )
        key = system, recipe, words, bool(params.get("images"))
        if key not in self._sources:
            if command := self.system(system).command:
                self._sources[key] = self._code.of_command(system, words.union(command))
            else:
                folder, features = self.recipes(system)[recipe], [FEATURE_CODE] * key[-1]
                roots = [folder / "settings.py", *folder.glob("system.py")]
                roots += [PACKAGE / name for name in (*TRAINING_CODE, *features)]
                self._sources[key] = self._code.of_recipe(system, roots, words)
        return self._sources[key]
