"""The command line. Each command imports what it needs when it runs, to start quickly."""

import atexit
import gc
import logging
import os
import signal
import sys

import typer

from elcc.cli import analysing, sharing, stages, training, viewing
from elcc.support.errors import ElccError

app = typer.Typer(
    help="Emergent-language corpora: train them, analyse them and share them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (training, analysing, viewing, sharing):
    app.add_typer(module.app)
app.add_typer(stages.app, name="stage", hidden=True)


def main() -> None:
    # NumPy's threads cost more to start than they gain here, and would make sums vary.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing and tracing make millions of lasting objects, which collections would rescan.
    gc.set_threshold(200_000, 50)
    atexit.register(gc.freeze)
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("Warning: %(message)s"))
    logging.getLogger("elcc").addHandler(handler)
    # As an exit, so that files and children are cleaned up.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="elcc")
    except ElccError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        sys.exit(f"Error: {error.strerror or error}{where}")
