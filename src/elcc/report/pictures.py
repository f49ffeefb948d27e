"""The photographs of a page, where a run's meanings are images."""

import base64
import io
from typing import Any

from elcc.corpus import arrow
from elcc.project.project import Project
from elcc.project.sources import BUILT_IN
from elcc.records.run import Run
from elcc.report.dictionary import Dictionary
from elcc.support.errors import ElccError, require

PIXELS = 96
MOST_CLASSES = 1000  # each has one photograph
MOST_LINES = 200  # the first so many have their own


def of(
    project: Project, run: Run, dictionary: Dictionary, stays_here: bool
) -> tuple[dict[str, Any] | None, str | None]:
    """What the page's script needs, and a note for the reader."""
    display, table = dictionary.display, dictionary.table
    by_class, by_row = (
        n if n in table.column_names else None for n in (display.image_class, display.image_row)
    )
    if not run.images or not (by_class or by_row):
        return None, None
    source = run.images["source"]
    if source != BUILT_IN and not stays_here:
        return None, "Photographs of your own are shown by `elcc report` alone."
    classes = [name for name in arrow.distinct(table[by_class])[0] if name] if by_class else []
    rows = arrow.distinct(table[by_row][:MOST_LINES])[0] if by_row else []
    try:
        require("PIL", "report")
        if source == BUILT_IN:
            require("skimage", "report")
        from elcc.images.thumbnails import thumbnails

        place = project.embeddings / source, project.root
        found = thumbnails(
            run.images, *place, rows=rows, classes=classes[:MOST_CLASSES], size=PIXELS
        )
    except (ElccError, OSError) as error:
        return None, f"The photographs cannot be shown. {error}"
    pictures = {
        kind: {str(key): _address(image) for key, image in found.items() if isinstance(key, keys)}
        for kind, keys in (("classes", str), ("rows", int))
    }
    note = "A meaning is a class, and is shown by one of its photographs." if classes else ""
    if len(classes) > MOST_CLASSES:
        note += f" Only {MOST_CLASSES:,} of the {len(classes):,} classes have one here."
    if rows and len(table) > MOST_LINES:
        note += f" The page's first {MOST_LINES} games have the sender's own."
    return pictures | {"classColumn": by_class, "rowColumn": by_row}, note


def _address(image: Any) -> str:
    content = io.BytesIO()
    image.convert("RGB").save(content, "JPEG", quality=70)
    return "data:image/jpeg;base64," + base64.b64encode(content.getvalue()).decode()
