"""Bytes to text."""

import charset_normalizer

from gate.base.problems import UnreadableError

_UTF8 = ("ascii", "utf_8")
# Left to choose among all encodings, the library takes mostly-ASCII GB18030 for Korean.
_ENCODINGS = {
    **dict.fromkeys(_UTF8, "UTF-8"),
    **dict.fromkeys(("utf_16", "utf_16_le"), "UTF-16"),
    "gb18030": "GB18030",
    "cp1252": "Windows-1252",
}


def to_utf8(data: bytes) -> bytes:
    return recoded(data)[0]


def recoded(data: bytes) -> tuple[bytes, str]:
    """As UTF-8, with the name of the encoding that it was in."""
    # The library drops or ranks down text that looks odd, and so would read the UTF-8 of "g¡" as GB18030.
    readings = charset_normalizer.from_bytes(
        data, cp_isolation=list(_ENCODINGS), preemptive_behaviour=False, threshold=100
    )
    # UTF-16 without a byte order mark can be valid UTF-8 too, but then it starts with zero bytes.
    best = max(readings, key=lambda match: match.encoding in _UTF8 and 0 not in data[:16], default=None)
    if best is None:
        raise UnreadableError("it is not text in a known encoding", "Save it as UTF-8.")
    return data if best.encoding in _UTF8 and not best.bom else str(best).encode(), _ENCODINGS[best.encoding]
