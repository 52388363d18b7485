"""Bytes to text."""

import charset_normalizer

from gate.problems import UnreadableError

# Left to choose among all encodings, the library takes mostly-ASCII GB18030 for Korean.
_LIKELY_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "gb18030", "cp1252"]


def to_utf8(data: bytes) -> bytes:
    # The library drops or ranks down text that looks odd, and so would read the UTF-8 of "g¡" as GB18030.
    readings = charset_normalizer.from_bytes(
        data, cp_isolation=_LIKELY_ENCODINGS, preemptive_behaviour=False, threshold=100
    )
    best = max(readings, key=lambda match: match.encoding == "utf_8" and not data.isascii(), default=None)
    if best is None:
        raise UnreadableError("it is not text in a known encoding", "Save it as UTF-8.")
    return data if best.encoding in ("ascii", "utf_8") and not best.bom else str(best).encode()
