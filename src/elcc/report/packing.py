"""Arrays and tables in the compact form that a page unpacks (static/language.js)."""

import base64
import zlib
from typing import Any

import numpy as np
import pyarrow as pa

from elcc.corpus import arrow

Packed = dict[str, Any]
_EXACT = 2**53  # a script's numbers would round a larger integer


class Packer:
    """Gathers arrays into one block of bytes, and gives the place of each."""

    def __init__(self) -> None:
        self.parts: list[bytes] = []
        self.size = 0

    def array(self, values: np.ndarray) -> Packed:
        """Of fractions, or of counts from 0."""
        if values.dtype.kind != "f":
            values = values.astype(np.min_scalar_type(values.max(initial=0)))
        kind = f"{values.dtype.kind}{values.dtype.itemsize}"
        place = {"type": kind, "at": self.size, "length": len(values)}
        content = values.astype(f"<{kind}", copy=False).tobytes()
        self.parts.append(content + bytes(-len(content) % 8))
        self.size += len(self.parts[-1])
        return place

    def column(self, column: arrow.Column, coded: bool = False) -> Packed:
        if arrow.is_list(column):
            items, lengths = arrow.items(column)
            return {"lengths": self.array(lengths), "items": self.column(items, coded)}
        if pa.types.is_floating(kind := arrow.kind(column)) and not coded:
            wide = arrow.whole(column).cast(pa.float32() if kind == pa.float16() else kind)
            return {"numbers": self.array(arrow.numbers(wide))}
        values, codes = arrow.distinct(column)
        return {"values": [*map(_plain, values)], "codes": self.array(codes)}

    def block(self) -> str:
        return base64.b64encode(zlib.compress(b"".join(self.parts), 1)).decode()


def _plain(value: Any) -> Any:
    exact = value is None or (isinstance(value, int | float) and abs(value) < _EXACT)
    return value if exact else str(value)
