"""One language, written in every form and spelling that the reader knows."""

import csv
import gzip
import io
import json
import zipfile
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd

HEADER = ["hue", "shape", "message"]


def as_list(line):
    return "[" + " ".join(map(repr, line)) + "]"


SPELLINGS = {
    "spaces": lambda line: " ".join(map(str, line)),
    "wide spaces": lambda line: " " + "  ".join(map(str, line)) + " ",
    "commas": lambda line: ",".join(map(str, line)),
    "commas and spaces": lambda line: ", ".join(map(str, line)),
    "bars": lambda line: "|".join(map(str, line)),
    "list": repr,
    "json": json.dumps,
    "tuple": lambda line: repr(tuple(line)),
    "numpy": as_list,
    "numpy's repr": lambda line: repr(np.array(line)),
    "numpy's scalars": lambda line: repr(list(np.array(line))),
    "r": lambda line: "c(" + json.dumps(line, ensure_ascii=False)[1:-1] + ")",
}
OF_NUMBERS = {
    "dashes": lambda line: "-".join(map(str, line)),
    "floats": lambda line: str(np.array(line, float)),
    "exponents": lambda line: " ".join(f"{token:.18e}" for token in line),
    "tensor": lambda line: f"tensor({line}, device='cuda:0')",
    "tensors": lambda line: "[" + ", ".join(f"tensor({token})" for token in line) + "]",
}


def delimited(rows, mark=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=mark, **options).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    def sheet(rows):
        body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        return f"<worksheet><sheetData>{body}</sheetData></worksheet>"

    def relation(name, kind, target):
        types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        return f'<Relationship Id="{name}" Type="{types}/{kind}" Target="{target}"/>'

    listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    links = "".join(relation(name, "worksheet", f"worksheets/{name}.xml") for name in sheets)
    main = relation("book", "officeDocument", "xl/workbook.xml")
    parts = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": f"<Relationships>{main}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="r"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
    } | {f"xl/worksheets/{name}.xml": sheet(rows) for name, rows in sheets.items()}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, part in parts.items():
            archive.writestr(zipfile.ZipInfo(name), part)
    return content.getvalue()


def lines_of(values):
    return "\n".join(json.dumps(value, ensure_ascii=False) for value in values) + "\n"


def holding(cells, meanings):
    """(name, content, options) of what can hold the messages as text or as lists."""
    rows = [[*meaning, cell] for meaning, cell in zip(meanings, cells, strict=True)]
    records = [dict(zip(HEADER, row, strict=True)) for row in rows]
    frame = pd.DataFrame(records)
    nested = [{"sender": {"msg": c}, "target": {"hue": h, "shape": s}} for h, s, c in rows]
    yield "records.jsonl", lines_of(records), {}
    yield "nested.ndjson", lines_of(nested), {}
    yield "wrapped.json", json.dumps({"seed": 1, "log": {"data": records}}, indent=1), {}
    yield "columns.json", json.dumps(frame.to_dict("list")), {}
    for orient in ("records", "split", "columns", "index"):
        yield f"{orient}-frame.json", frame.to_json(orient=orient), {}
    pairs = [[cell, {"hue": hue, "shape": shape}] for hue, shape, cell in rows]
    yield "pairs.jsonl", lines_of(pairs), {}
    yield "table.parquet", frame.to_parquet(), {}
    yield None, frame, {}
    yield None, records, {}
    yield None, cells, {"meanings": frame[HEADER[:2]]}


def of_text(cells, meanings):
    rows = [[*meaning, cell] for meaning, cell in zip(meanings, cells, strict=True)]
    logged = [["Trial_No", "Epoch", *HEADER], *([n, 5, *row] for n, row in enumerate(rows))]
    yield from holding(cells, meanings)
    yield "plain.csv", delimited([HEADER, *rows]), {}
    yield "excel.csv", "\ufeff" + delimited([["My study"], [], HEADER, *rows], ";"), {}
    yield "quoted.CSV", delimited(logged, quoting=csv.QUOTE_ALL, lineterminator="\r"), {}
    yield "tabs.txt", delimited([HEADER, *rows], "\t"), {}
    yield "zipped.tsv.gz", gzip.compress(delimited(logged, "\t").encode(), mtime=0), {}
    yield "headless.tsv", delimited(rows, "\t"), {"column": 3}
    yield "book.xlsx", workbook(notes=[["To do"]], data=logged), {}
    yield "dump.txt", "\n".join(f"{h},{s} -> {cell} -> 0" for h, s, cell in rows), {}
    if not cells[0].startswith('["'):  # that is JSONL
        yield "lines.txt", "\n".join(cells), {"meanings": meanings}


def of_lists(lines, meanings):
    yield from holding(lines, meanings)
    yield "lines.jsonl", lines_of(lines), {"meanings": meanings}
    yield "lines.json", json.dumps(lines), {"meanings": meanings}
    wide = pd.DataFrame([{f"token_{n + 1}": t for n, t in enumerate(line)} for line in lines])
    wide[HEADER[:2]] = meanings
    yield "wide.csv", wide[wide.columns[::-1]].to_csv(), {}
    yield "wide.parquet", wide.to_parquet(), {"column": "token*"}
    yield None, wide, {}


def of_ids(lines, meanings):
    hot = [np.eye(max(map(max, lines)) + 2)[line] for line in lines]
    for symbols in (hot, [np.log(0.1 + line) for line in hot]):
        listed = [line.tolist() for line in symbols]
        yield from holding(listed, meanings)
        yield "soft.jsonl", lines_of(listed), {"meanings": meanings}
        yield "soft.csv", delimited([["message"], *([c] for c in listed)]), {"meanings": meanings}
    if len(set(map(len, lines))) == 1:
        content = io.BytesIO()
        np.savez(content, messages=np.array(hot), meanings=np.array(meanings))
        yield "arrays.npz", content.getvalue(), {}
        yield None, np.array(lines, np.uint16), {"meanings": np.array(meanings)}


def every(lines, meanings):
    """A name of None stands for data that is given in Python."""
    numbers = isinstance(lines[0][0], int)
    for spelling, spell in (SPELLINGS | (OF_NUMBERS if numbers else {})).items():
        for name, content, options in of_text([*map(spell, lines)], meanings):
            yield spelling, name, content, options
    for form in (*of_lists(lines, meanings), *(of_ids(lines, meanings) if numbers else ())):
        yield "typed", *form
