"""Writing the site."""

import importlib.resources
import re
import shutil
from pathlib import Path

from elcc.collection import summary
from elcc.collection.entries import Entry
from elcc.collection.fidelity import RULE
from elcc.project.jobs import digest
from elcc.project.project import Project
from elcc.records import outputs
from elcc.report import corpus_page, fidelity
from elcc.support import files, tables
from elcc.support.errors import ElccError, require
from elcc.support.templating import render

MARK = ".elcc-report"


def write(project: Project, entries: list[Entry], out: Path, eos: str | None = None) -> Path:
    """Write the site into `out`, and give its first page."""
    require("plotly", "report")
    if not entries:
        raise ElccError("There is no corpus to report on. Run `elcc build`, or name a folder.")
    with outputs.replacing_folder(out, MARK) as root:
        shutil.copytree(Path(__file__).parent / "static", root, dirs_exist_ok=True)
        library = importlib.resources.files("plotly") / "package_data" / "plotly.min.js"
        files.write(root / "plotly.min.js", library.read_bytes())
        analysed, links = [], {}
        for entry in entries:
            corpus = entry.read() if entry.is_present else None
            if corpus is not None and corpus.eos is None:
                corpus = corpus.replace(eos=eos)
            analysed.append(entry := entry.analysed(corpus))
            links[entry.name] = f"corpora/{_file_name(entry.name)}.html"
            page = render(
                __package__, "corpus.html", root="../", **corpus_page.content(entry, corpus)
            )
            files.write(root / links[entry.name], page)
        rows = [entry.row() for entry in analysed]
        systems = {entry.system for entry in analysed}
        overview = {
            "taxonomy": [row for row in summary.taxonomy(project) if row["system"] in systems],
            "five_numbers": summary.five_numbers(rows),
            "seeds": summary.over_seeds(analysed),
        }
        files.write(
            root / "index.html",
            render(__package__, "index.html", root="", rows=rows, links=links, **overview),
        )
        files.write(
            root / "fidelity.html",
            render(
                __package__, "fidelity.html", root="", rule=RULE, systems=fidelity.content(analysed)
            ),
        )
        tables.write(root / "corpora.csv", rows)
    return out / "index.html"


def _file_name(name: str) -> str:
    """Plain enough for any file system, and different for different names."""
    return f"{re.sub(r'[^A-Za-z0-9_.-]+', '-', name).strip('.-')[:100]}-{digest(name)[:6]}"
