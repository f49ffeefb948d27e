"""Running MLflow's UI on the local store: one worker, on this machine only."""

import http.client
import os
import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path

from elcc.support import children
from elcc.support.errors import ElccError
from elcc.tracking.store import QUIET, Store

HOST = "127.0.0.1"
START_SECONDS = 120


def check_port(port: int) -> None:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except OSError as error:
            raise ElccError(
                f"Port {port} cannot be used: {error.strerror}. Choose another with --port."
            ) from None


def serve(store: Store, port: int, ready: Callable[[str], None]) -> None:
    """Until it is stopped. `ready` gets its address once it answers."""
    light = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    command = [sys.executable, "-m", "mlflow", "ui", "--backend-store-uri", store.uri]
    command += ["--workers", "1", "--host", HOST, "--port", str(port)]
    command += ["--uvicorn-opts", "--no-access-log"]
    deadline, env = time.monotonic() + START_SECONDS, os.environ | QUIET | light
    log = store.folder / "ui.log"
    with (
        log.open("wb") as output,
        children.started(command, cwd=store.root, env=env, stdout=output, stderr=output) as server,
    ):
        while not _answers(port):
            if server.poll() is not None:
                raise ElccError(f"MLflow's UI did not start: {_last_line(log)} ({log})")
            if time.monotonic() > deadline:
                raise ElccError(f"MLflow's UI did not answer within {START_SECONDS} seconds.")
            time.sleep(0.2)
        ready(f"http://{HOST}:{port}/")
        if server.wait():
            raise ElccError(f"MLflow's UI has stopped: {_last_line(log)} ({log})")


def _last_line(log: Path) -> str:
    return log.read_text(errors="replace").strip().rpartition("\n")[2]


def _answers(port: int) -> bool:
    connection = http.client.HTTPConnection(HOST, port, timeout=2)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == http.HTTPStatus.OK
    except (OSError, http.client.HTTPException):
        return False
    finally:
        connection.close()
