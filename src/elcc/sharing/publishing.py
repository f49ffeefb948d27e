"""Publishing the collection as static files, and pulling it from there or from any remote."""

import collections
import re
import sys
from collections.abc import Sequence

from elcc import records
from elcc.collection import state
from elcc.pipeline import dvc, recording, restoring
from elcc.project import remotes, studies
from elcc.project.project import Project
from elcc.records import outputs
from elcc.support import files
from elcc.support.errors import ElccError

PUBLIC = "public"  # the remote that readers pull from
MOST_NAMED = 4  # corpora of one system, in a message
_INSTEAD = "`elcc build` trains them, and `elcc download` fetches the ELCC paper's own"


def publish(project: Project, url: str) -> str:
    _require_dvc(project)
    if not re.fullmatch(r"https?://[^\s/@]+(/\S*)?", url):
        raise ElccError(f"{url} is not a plain http:// or https:// address, without a password.")
    cache, recorded = dvc.Cache(project), _recorded(project)
    # Readers check what they pull against the records in git, so dvc.lock must agree with those.
    absent = [name for name in recorded if not _is_cached(project, cache, name)]
    if len(absent) == len(recorded):
        raise ElccError("DVC holds no corpus to publish. Run `elcc build` first.")
    dvc.run(project, "push", f"--remote={remotes.FOLDER}")
    dvc.run(project, "remote", "add", "--default", "--force", PUBLIC, url)
    # Some hosts answer with a page of their own for a file that they lack.
    dvc.run(project, "remote", "modify", PUBLIC, "verify", "true")
    if absent:
        print(f"Left out, as not built here: {by_system(absent, recorded)}.", file=sys.stderr)
    folder = (project.root / ".dvc" / remotes.urls(project)[1][remotes.FOLDER]).resolve()
    return (
        f"{len(recorded) - len(absent)} of {len(recorded)} are in {folder}. Upload its content to "
        f"{url}, and commit the project. `elcc pull` or `dvc pull` then works in every clone."
    )


def pull(project: Project, patterns: Sequence[str]) -> str:
    _require_dvc(project)
    recorded = _recorded(project)
    known = dict.fromkeys([*project.variants, *studies.names(project)])
    chosen = project.matching(patterns, known) if patterns else recorded
    skipped = [name for name in recorded if name not in chosen]
    answer = None
    if len(skipped) < len(recorded):
        if sys.stderr.isatty():
            print("Fetching with DVC...", file=sys.stderr)
        answer = dvc.ask(project, "fetch", *_stages(project, recorded, skipped))
    cache = dvc.Cache(project)
    absent = [name for name in chosen if name not in recorded or not _put(project, cache, name)]
    for source in _sources(project, [name for name in chosen if name not in absent]):
        dvc.ask(project, "checkout", f"embed@{source}")
    if not absent:
        return (
            f"All {len(chosen)} are here, and match their records."
            if chosen
            else "None is recorded."
        )
    if not remotes.has_remote(project):
        raise ElccError(f"No remote has been set to pull corpora from: {_INSTEAD}.")
    failed = answer and answer.status and f" DVC says: {answer.cause.rstrip('.')}."
    raise ElccError(
        f"{len(chosen) - len(absent)} of {len(chosen)} are here. The remote did not supply "
        f"{by_system(absent, chosen)}.{failed or ''} {_INSTEAD}."
    )


def by_system(names: Sequence[str], among: Sequence[str]) -> str:
    """Short, however many there are."""
    groups = collections.defaultdict(list)
    for name in names:
        groups[name.partition("/")[0]].append(name)
    totals = collections.Counter(name.partition("/")[0] for name in among)
    parts = [
        ", ".join(own) if len(own) <= MOST_NAMED else f"{system} ({len(own)} of {totals[system]})"
        for system, own in groups.items()
    ]
    return ", ".join(parts)


def _require_dvc(project: Project) -> None:
    if not project.uses_dvc:
        raise ElccError(f"Corpora are shared through a git clone of elcc. Here, {_INSTEAD}.")


def _stage(project: Project, name: str) -> str:
    if name not in project.variants:
        return recording.study_stage(name)
    return f"train{'_images' * (name in project.params.image_variants)}@{name}"


def _recorded(project: Project) -> list[str]:
    """The variants and studies that dvc.lock has."""
    locked = dvc.stages(project.root / "dvc.lock")
    return [n for n in (*project.variants, *studies.names(project)) if _stage(project, n) in locked]


def _sources(project: Project, names: Sequence[str]) -> list[str]:
    """The embeddings that these were trained on."""
    locked = dvc.stages(project.root / "dvc.lock")
    deps = (dep["path"] for name in names for dep in locked[_stage(project, name)].get("deps", ()))
    found = (re.fullmatch(r"data/embeddings/(.+?)(\.json)?", path) for path in deps)
    return sorted({match[1] for match in found if match and match[1] in project.params.images})


def _stages(project: Project, recorded: Sequence[str], but: Sequence[str]) -> list[str]:
    """None stands for all, which DVC finds faster."""
    names = [name for name in recorded if name not in but]
    sources = [f"embed@{source}" for source in _sources(project, names)]
    return [*(_stage(project, name) for name in names), *sources] if but else []


def _is_cached(project: Project, cache: dvc.Cache, name: str) -> bool:
    if name not in project.variants:
        folder = project.study_runs / name
        listed = cache.listing(folder)
        return bool(listed) and all(cache.find(folder / path) for path in listed)
    folder = project.corpora / name
    record = outputs.recorded(folder)
    return record is not None and all(
        (found := cache.find(folder / file)) and files.sha256(found) == wanted
        for file, wanted in record.hashes.items()
        if file != records.CURVES
    )


def _put(project: Project, cache: dvc.Cache, name: str) -> bool:
    """From the cache into its folder. A stale run is restored like any other."""
    if name not in project.variants:
        if cached := _is_cached(project, cache, name):
            dvc.run(project, "checkout", _stage(project, name))
        return cached
    folder = project.corpora / name
    restoring.mend(project, cache, folder)
    record = outputs.recorded(folder)
    return record is not None and not state.why_damaged(folder, record)
