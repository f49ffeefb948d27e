"""The `display` block of a metadata.yml: how a system is described, and its meanings shown."""

from msgspec import Struct, field

VIEW = "view.js"  # in a system's folder: its drawings for the report


class Column(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    name: str | None = None
    values: list[str] = field(default_factory=list)  # the names of the codes 0, 1, ...


class Display(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    game: str | None = None  # in a few lines
    # What each of `metrics.system` and of the training curves means in this game.
    scores: dict[str, str] = field(default_factory=dict)
    columns: dict[str, Column] = field(default_factory=dict)  # of meanings and utterances
    # Where runs of format 1 had other meanings under the same names.
    columns_in_format_1: dict[str, Column] = field(default_factory=dict)
    # For a run on an image source: the columns that may hold an image's class, and its row.
    image_class: str | None = None
    image_row: str | None = None
