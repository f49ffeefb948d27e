"""Child processes that do not outlive their parent.

A child runs under a guard, which is this file run as a script. The guard leads a process group
and waits on a pipe that only the parent writes to. When the pipe closes, as it does even if
the parent is killed outright, the guard kills the group.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def started(command: list[str], **options: Any) -> Iterator[subprocess.Popen]:
    """The running command, which is ended, with all that it started, when the block is left."""
    lifeline, held = os.pipe()
    try:
        guard = [sys.executable, "-I", "-S", __file__, str(lifeline), *command]
        process = subprocess.Popen(guard, pass_fds=[lifeline], start_new_session=True, **options)
    except BaseException:
        os.close(held)
        raise
    finally:
        os.close(lifeline)
    try:
        yield process
    finally:
        os.close(held)
        process.wait()


def run(command: list[str], **options: Any) -> int:
    with started(command, **options) as process:
        return process.wait()


def _guard(lifeline: int, command: list[str]) -> int:
    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
    try:
        status = subprocess.call(command)
    except OSError as error:
        print(f"{command[0]} could not be started: {error.strerror}.", file=sys.stderr)
        return 127
    # Whatever the command left running goes with it.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.killpg(0, signal.SIGTERM)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(_guard(int(sys.argv[1]), sys.argv[2:]))
