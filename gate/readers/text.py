"""Bytes to text."""

import charset_normalizer

from gate.problems import UnreadableError

# Left to choose among all encodings, the library takes mostly-ASCII GB18030 for Korean.
_LIKELY_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "gb18030", "cp1252"]


def decode(data: bytes) -> str:
    match = charset_normalizer.from_bytes(data, cp_isolation=_LIKELY_ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise UnreadableError("it is not text in a known encoding", "Save it as UTF-8.")
    return str(match)
