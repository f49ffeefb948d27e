"""DVC's default remote, as the project's own settings give it."""

import configparser
import contextlib

from elcc.project.project import Project

FOLDER = "local"  # the remote that a new clone has: a folder, which starts empty


def urls(project: Project) -> tuple[str | None, dict[str, str]]:
    """The default remote's name, and the URL of each."""
    config = configparser.ConfigParser(interpolation=None, strict=False)
    for path in (project.root / ".dvc" / name for name in ("config", "config.local")):
        if path.is_file():
            # DVC indents its keys, which configparser would read as the rest of a value.
            lines = (line.strip() for line in path.read_text(errors="replace").splitlines())
            with contextlib.suppress(configparser.Error):  # DVC will say what is wrong
                config.read_file(lines)
    named = {s.split('"')[1]: config[s].get("url", "") for s in config if 'remote "' in s}
    return config.get("core", "remote", fallback=None), named


def has_remote(project: Project) -> bool:
    """Whether someone has set one, or pushed to the folder that a new clone has."""
    default, named = urls(project)
    if default != FOLDER or "://" in named.get(FOLDER, ""):
        return default is not None
    return named.get(FOLDER) != "../.dvc-remote" or (project.root / ".dvc-remote/files").is_dir()
