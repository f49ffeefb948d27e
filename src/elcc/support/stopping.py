"""Ctrl-C and SIGTERM end the program, even while a library's compiled code holds it."""

import os
import signal
import sys
import threading
import time

GRACE_SECONDS = 8.0  # to clean up; whatever is left then is what SIGKILL would leave


def watch() -> None:
    # As an exit, so that files and children are cleaned up.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if os.name != "posix":
        return
    # Python runs a handler only between the main thread's steps, but writes to this pipe at once.
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
    os.register_at_fork(after_in_child=lambda: signal.set_wakeup_fd(-1))

    def end() -> None:
        while (number := os.read(reading, 1)[0]) not in (signal.SIGINT, signal.SIGTERM):
            pass
        time.sleep(GRACE_SECONDS)
        os._exit(128 + number)

    threading.Thread(target=end, daemon=True).start()
