"""An export's description in Croissant 1.0."""

import datetime
from typing import Any

from elcc import records
from elcc.records import documents
from elcc.sharing import credit

TABLE = "lines"  # a Parquet copy of each corpus, which dataset loaders can read


def describe(rows: list[dict[str, Any]], description: str, sharer: credit.Sharer) -> dict[str, Any]:
    def field(name: str, kind: str, **more: Any) -> dict[str, Any]:
        source = {"fileSet": {"@id": "line-tables"}, "extract": {"column": name}}
        identity = {"@type": "cr:Field", "@id": f"{TABLE}/{name}", "name": name}
        return identity | {"dataType": f"sc:{kind}", "source": source, **more}

    def file_set(name: str, file: str, encoding: str) -> dict[str, Any]:
        identity = {"@type": "cr:FileSet", "@id": name, "name": name}
        return identity | {"encodingFormat": encoding, "includes": f"systems/*/data/*/{file}"}

    terms = "citeAs column equivalentProperty extract field fileObject fileProperty fileSet "
    terms += "format includes isLiveDataset jsonPath key md5 parentField path recordSet references "
    terms += "regex repeated replace samplingRate separator source subField transform"
    context = {
        "@language": "en",
        "@vocab": "https://schema.org/",
        "sc": "https://schema.org/",
        "cr": "http://mlcommons.org/croissant/",
        "rai": "http://mlcommons.org/croissant/RAI/",
        "dct": "http://purl.org/dc/terms/",
        "conformsTo": "dct:conformsTo",
        "data": {"@id": "cr:data", "@type": "@json"},
        "examples": {"@id": "cr:examples", "@type": "@json"},
        "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    } | {term: f"cr:{term}" for term in terms.split()}
    fields = [field("system", "Text"), field("variant", "Text"), field("line", "Integer")]
    fields.append(field("tokens", "Integer", repeated=True))
    creators = [name for row in rows for name in row["terms"].creators]
    keys = ("system", "variant", "licence", "credit")
    columns = [
        {"@type": "cr:Field", "@id": f"licences/{key}", "name": key, "dataType": "sc:Text"}
        for key in keys
    ]
    stated = (
        row | {"licence": row["terms"].licence_url, "credit": row["terms"].credit} for row in rows
    )
    data = [{f"licences/{key}": row[key] for key in keys} for row in stated]
    licences = {"@type": "cr:RecordSet", "@id": "licences", "name": "licences", "field": columns}
    return {
        "@context": context,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": "elcc",
        "description": description,
        "url": sharer.url or "README.md",  # the dataset's card is its page
        "creator": [_creator(name) for name in dict.fromkeys([*sharer.creators, *creators])],
        "citeAs": credit.BIBTEX,
        "license": sorted({row["terms"].licence_url for row in rows}),
        "version": f"{documents.FORMAT}.0.0",
        "datePublished": datetime.date.today().isoformat(),
        "distribution": [
            file_set("line-tables", f"{TABLE}.parquet", "application/x-parquet"),
            file_set("corpora", records.CORPUS, "application/jsonlines"),
            file_set("meanings", records.MEANINGS, "application/x-parquet"),
        ],
        "recordSet": [
            {"@type": "cr:RecordSet", "@id": TABLE, "name": TABLE, "field": fields},
            licences | {"data": data},
        ],
    }


def _creator(name: str) -> dict[str, str]:
    return {"@type": "sc:Organization" if name == credit.DEVELOPERS else "sc:Person", "name": name}
