"""Where MLflow keeps runs: a local SQLite store with its UI, or a team's server."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from elcc.project.project import Project
from elcc.support.errors import ElccError

EXPERIMENT = "elcc"
QUIET = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_MODEL_CATALOG_URI": ""}


def team_server() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def local_store(project: Project) -> Path:
    return project.root / "mlruns" / "mlflow.db"


def local_uri(project: Project) -> str:
    # SQLAlchemy reads the path as part of a URL.
    return "sqlite:///" + re.sub(r"[%?#]", lambda m: f"%{ord(m[0]):02X}", str(local_store(project)))


@contextlib.contextmanager
def connected(project: Project) -> Iterator[Any]:
    """A client of the server in MLFLOW_TRACKING_URI, or else of the local store."""
    os.environ.update(QUIET)
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    store, server = local_store(project), team_server()
    from mlflow import MlflowClient
    from mlflow.exceptions import MlflowException
    from sqlalchemy.exc import SQLAlchemyError

    try:
        if not server:
            _prepare(project)
        yield MlflowClient(server or local_uri(project))
    except (MlflowException, SQLAlchemyError, ElccError) as error:
        cause = re.sub(r"//[^/@\s]*@", "//", str(error).splitlines()[0])[:300]
        if server:
            raise ElccError(
                f"The tracking server in MLFLOW_TRACKING_URI failed: {cause}\n"
                "No run is lost: `elcc track` sends them all once it answers."
            ) from None
        raise ElccError(
            f"The MLflow store {store} cannot be used: {cause}\n"
            "Move it aside, and `elcc track` builds a new one from the runs' files."
        ) from None


def _prepare(project: Project) -> None:
    """Create the store whole or not at all, with the link that a bare `mlflow ui` follows."""
    import sqlite3

    from mlflow import MlflowClient

    store, link = local_store(project), project.root / "mlflow.db"
    # Beside the store while its tables are being made, since that cannot be resumed.
    mark = store.with_suffix(".creating")
    if mark.exists() or not store.exists():
        mark.touch()
        store.unlink(missing_ok=True)
        store.with_name(f"{store.name}-journal").unlink(missing_ok=True)
        MlflowClient(local_uri(project)).get_experiment_by_name(EXPERIMENT)
        mark.unlink()
    try:
        with contextlib.closing(sqlite3.connect(store)) as connection:
            connection.execute("select count(*) from sqlite_master")
    except sqlite3.DatabaseError as error:  # MLflow would retry for minutes
        raise ElccError(str(error)) from None
    if not os.path.lexists(link):
        link.symlink_to(store.relative_to(project.root))


def serve(project: Project, port: int) -> None:
    """Become MLflow's UI for the local store: one worker, on this machine only."""
    light = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    arguments = ["--backend-store-uri", local_uri(project), "--workers", "1"]
    arguments += ["--host", "127.0.0.1", "--port", str(port)]
    os.chdir(project.root)
    command = [sys.executable, "-m", "mlflow", "ui", *arguments]
    os.execve(sys.executable, command, os.environ | QUIET | light)
