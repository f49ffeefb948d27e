"""The command line. Each command imports what it needs when it runs, to start quickly."""

import atexit
import gc
import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from elcc.cli import (
    analysing,
    asking,
    images,
    listing,
    sharing,
    stages,
    studying,
    training,
    viewing,
)
from elcc.support import stopping
from elcc.support.errors import ElccError

app = typer.Typer(
    help="Emergent-language corpora: train them, analyse them and share them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (listing, training, images, studying, analysing, asking, viewing, sharing):
    app.add_typer(module.app)
app.add_typer(stages.app, name="stage", hidden=True)


def _version(wanted: bool) -> None:
    if wanted:
        import importlib.metadata

        print(f"elcc {importlib.metadata.version('elcc')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def _use_the_stages_code() -> None:
    """A queued experiment runs in a copy of the project, whose code is not the installed one."""
    source, path = Path("src").resolve(), os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if "DVC_STAGE" in os.environ and (source / "elcc" / "__main__.py").is_file():  # noqa: SIM102
        if not Path(__file__).resolve().is_relative_to(source) and path[0] != str(source):
            os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(source), *path]))
            os.execv(sys.executable, [sys.executable, "-P", "-m", "elcc", *sys.argv[1:]])


def main() -> None:
    # NumPy's threads cost more to start than they gain here, and would make sums vary.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing and tracing make millions of lasting objects, which collections would rescan.
    gc.set_threshold(200_000, 50)
    atexit.register(gc.freeze)
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("Warning: %(message)s"))
    logging.getLogger("elcc").addHandler(handler)
    _use_the_stages_code()
    stopping.watch()
    try:
        app(prog_name="elcc")
    except ElccError as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: This needs more memory than there is.")
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        sys.exit(f"Error: {error.strerror or error}{where}")
