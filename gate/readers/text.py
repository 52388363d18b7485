"""Bytes to text."""

import codecs
import struct

import charset_normalizer
import pyarrow as pa

from gate.base.problems import UnreadableError

# Left to choose among all encodings, the library takes mostly-ASCII GB18030 for Korean.
_ENCODINGS = {
    **dict.fromkeys(("ascii", "utf_8"), "UTF-8"),
    **dict.fromkeys(("utf_16", "utf_16_le"), "UTF-16"),
    "gb18030": "GB18030",
    "cp1252": "Windows-1252",
}


def to_utf8(data: bytes) -> bytes:
    return recoded(data)[0]


def recoded(data: bytes) -> tuple[bytes, str]:
    """As UTF-8, with the name of the encoding that it was in."""
    # The library ranks down text that looks odd, and so would read the UTF-8 of "g¡" as GB18030.
    # UTF-16 without a byte order mark can be valid UTF-8 too, but then it starts with zero bytes.
    if 0 not in data[:16] and _is_utf8(data):
        return data.removeprefix(codecs.BOM_UTF8), "UTF-8"
    best = charset_normalizer.from_bytes(
        data, cp_isolation=list(_ENCODINGS), preemptive_behaviour=False, threshold=100
    ).best()
    if best is None:
        raise UnreadableError("it is not text in a known encoding", "Save it as UTF-8.")
    return str(best).encode(), _ENCODINGS[best.encoding]


def _is_utf8(data: bytes) -> bool:
    """Arrow checks the bytes where they lie, without making a Python string of them."""
    offsets = pa.py_buffer(struct.pack("qq", 0, len(data)))
    try:
        pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, pa.py_buffer(data)]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
