"""Where MLflow keeps runs: a local SQLite store, or a team's server."""

import contextlib
import functools
import logging
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from elcc.support import files
from elcc.support.errors import ElccError

QUIET = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_MODEL_CATALOG_URI": ""}
PATIENCE = {"MLFLOW_HTTP_REQUEST_TIMEOUT": "12", "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1"}
_NAME = "mlflow.db"  # a bare `mlflow ui` opens this file of its folder
# A table, its key, its column with a path, and that path's usual end.
_PLACES = (
    ("experiments", "experiment_id", "artifact_location", "cast(experiment_id as text)"),
    ("runs", "run_uuid", "artifact_uri", "experiment_id || '/' || run_uuid || '/artifacts'"),
)


def team_server() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


@dataclass(frozen=True)
class Store:
    """The local store of a project."""

    root: Path

    @property
    def folder(self) -> Path:
        return self.root / "mlruns"

    @functools.cached_property
    def file(self) -> Path:
        """In mlruns/, with a link for a bare `mlflow ui`; or in the link's place, without links."""
        inner, link = self.folder / _NAME, self.root / _NAME
        target = inner.relative_to(self.root)
        if link.is_file() and not link.is_symlink():
            # Git writes a link as text where it cannot make one, and `mlflow ui` an empty store.
            stub = (
                link.stat().st_size < 100
                and link.read_bytes().strip() == target.as_posix().encode()
            )
            if stub or (inner.exists() and _is_unused(link)):
                link.unlink()
        if not os.path.lexists(link):
            with contextlib.suppress(OSError):
                link.symlink_to(target)
        return inner if link.is_symlink() or inner.exists() else link

    @property
    def uri(self) -> str:
        # SQLAlchemy reads the path as part of a URL.
        return "sqlite:///" + re.sub(r"[%?#]", lambda m: f"%{ord(m[0]):02X}", str(self.file))

    def client(self) -> Any:
        from mlflow import MlflowClient

        # The mark stands while the tables are being made, since that cannot be resumed.
        mark = self.folder / "mlflow.creating"
        if mark.exists() or not self.file.exists():
            mark.touch()
            self.file.unlink(missing_ok=True)
            self.file.with_name(f"{_NAME}-journal").unlink(missing_ok=True)
            with contextlib.chdir(self.root):  # MLflow puts artifacts below the current folder
                MlflowClient(self.uri).search_experiments(max_results=1)
            mark.unlink()
        try:
            _query(self.file, "select count(*) from sqlite_master")
        except sqlite3.OperationalError as error:
            raise ElccError(f"The MLflow store {self.file} cannot be opened: {error}.") from None
        except sqlite3.DatabaseError as error:  # MLflow would retry for minutes
            raise ElccError(
                f"The MLflow store {self.file} is damaged: {error}.\nRestore it from a backup if "
                "it held notes of yours. Or move it aside, and `elcc track` builds a new one."
            ) from None
        if (revision := _revision(self.file)) not in (None, _latest_revision()):
            self._upgrade(str(revision))
        with contextlib.chdir(self.root):
            client = MlflowClient(self.uri)
        self._gather_artifacts()
        return client

    def _upgrade(self, revision: str) -> None:
        """On a copy, since a migration that is cut off leaves a store that nothing opens."""
        kept = self.folder / f"mlflow.{re.sub(r'[^0-9a-z]', '', revision)}.db"
        with files.replacing(self.file) as copy:
            for path in (copy, kept):
                with _opened(self.file) as source, _opened(path) as target:
                    source.backup(target)
            command = [sys.executable, "-m", "mlflow", "db", "upgrade", f"sqlite:///{copy.name}"]
            done = subprocess.run(command, cwd=copy.parent, capture_output=True, text=True)
            if done.returncode:
                kept.unlink()
                cause = done.stderr.strip().rpartition("\n")[2]
                raise ElccError(
                    f"The MLflow store {self.file} is of another MLflow, and `mlflow db upgrade` "
                    f"failed on a copy: {cause}\nIf that one was newer, run `pip install --upgrade "
                    "mlflow`. The store is unchanged."
                )
        logging.getLogger("elcc").warning(
            "Upgraded the store of an older MLflow, with all its notes. The old one is %s.", kept
        )

    def _gather_artifacts(self) -> None:
        """MLflow stores absolute paths, which lead elsewhere once the project has moved."""
        with _opened(self.file) as connection, connection:
            for table, key, column, below in _PLACES:
                listed = connection.execute(f"select {key}, {column}, {below} from {table}")
                for number, uri, path in listed.fetchall():
                    place, old = self.folder / path, _local(uri)
                    # Any other kind of place is one that the user chose.
                    if old is None or old == place or not old.match(f"{self.folder.name}/{path}"):
                        continue
                    if table == "runs" and old.is_dir() and not place.exists():
                        shutil.copytree(old, place)
                    change = f"update {table} set {column} = ? where {key} = ?"
                    connection.execute(change, [str(place), number])


@contextlib.contextmanager
def connected(store: Store) -> Iterator[Any]:
    """A client of the server in MLFLOW_TRACKING_URI, or else of the local store."""
    os.environ.update(QUIET)
    silent = {"MLFLOW_LOGGING_LEVEL": "ERROR", "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true"}
    for name, value in (silent | PATIENCE).items():
        os.environ.setdefault(name, value)
    from mlflow import MlflowClient
    from mlflow.exceptions import MlflowException
    from requests import RequestException
    from sqlalchemy.exc import SQLAlchemyError

    server = team_server()
    try:
        yield MlflowClient(server) if server else store.client()
    except (MlflowException, SQLAlchemyError, RequestException, sqlite3.Error) as error:
        cause = cause_of(error)
        if not server:
            raise ElccError(f"The MLflow store {store.file} cannot be used: {cause}") from None
        advice = "No run is lost: `elcc track` sends them all once it answers."
        if re.search(r"\b401\b|UNAUTHENTICATED", str(error)):
            advice = "Check MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD. No run is lost."
        if re.search(r"\b403\b|PERMISSION_DENIED|Permission denied", str(error)):
            advice = (
                "The experiment may be another user's. Ask for the right to edit it, or name one "
                "of your own in MLFLOW_EXPERIMENT_NAME. No run is lost."
            )
        raise ElccError(
            f"The tracking server in MLFLOW_TRACKING_URI failed: {cause}\n{advice}"
        ) from None


def cause_of(error: Exception) -> str:
    """In a line, and without any password in an address."""
    return re.sub(r"//[^/@\s]*@", "//", str(error).strip().partition("\n")[0])[:300]


def _opened(path: Path) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(path, timeout=20))


def _query(path: Path, statement: str) -> list[tuple]:
    with _opened(path) as connection:
        return connection.execute(statement).fetchall()


def _revision(path: Path) -> str | None:
    with contextlib.suppress(sqlite3.OperationalError, IndexError):
        return _query(path, "select version_num from alembic_version")[0][0]
    return None


def _latest_revision() -> str | None:
    from alembic.script import ScriptDirectory
    from mlflow.store import db_migrations

    return ScriptDirectory(db_migrations.__path__[0]).get_current_head()


def _is_unused(path: Path) -> bool:
    """Whether it is a store in which nothing was ever made."""
    made = "runs", "experiments where name != 'Default'", "registered_models", "trace_info"
    try:
        return not any(_query(path, f"select 1 from {table} limit 1") for table in made)
    except sqlite3.Error:
        return False


def _local(uri: str | None) -> Path | None:
    if uri and uri.startswith("file:"):
        return Path(unquote(urlparse(uri).path))
    return Path(uri) if uri and Path(uri).is_absolute() else None
