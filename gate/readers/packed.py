"""gzip files and zip archives, unpacked within the limit and checked against their own checksums."""

import gzip
import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from gate.base.problems import UnreadableError
from gate.readers.table import check_size, check_unpacked, damaged

_STEP_BYTES = 1024**2
_ZSTANDARD = 93
_LOCAL_HEADER = struct.Struct("<26xHH")


@contextmanager
def _unpacking(kind: str) -> Iterator[None]:
    try:
        yield
    except UnreadableError:
        raise
    except (OSError, EOFError, ValueError, OverflowError, RuntimeError, zlib.error, struct.error, zipfile.BadZipFile):
        raise damaged(kind) from None


def gunzip(data: bytes) -> bytes:
    with _unpacking("gzip file"), gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
        # Measured first and kept afterwards, so that a refusal costs no memory.
        while file.read(_STEP_BYTES):
            check_unpacked(file.tell())
        size = file.tell()
        file.rewind()
        return file.read(size)


class Archive:
    def __init__(self, data: bytes) -> None:
        # zipfile makes an object for each entry of the directory, so the entries are counted first.
        check_size(data.count(b"PK\x01\x02"), 1)
        with _unpacking("workbook, Inspect log or other zip archive"):
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._data = data
        check_unpacked(sum(member.file_size for member in self._zip.infolist()))
        self.names = dict.fromkeys(self._zip.namelist()).keys()
        self._unread = set(self.names)

    def check_the_rest(self) -> None:
        """Checks each member that has not been read against its declared size and its checksum."""
        for name in sorted(self._unread):
            self.read(name)

    def read(self, name: str) -> bytes:
        """Never more than the size that the archive declares. Of two members with one name, the later counts."""
        if name not in self.names:
            raise damaged("zip archive")
        member = self._zip.getinfo(name)
        self._unread.discard(name)
        with _unpacking("zip archive"):
            if member.compress_type == _ZSTANDARD:
                return self._read_zstandard(member)
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & 1:
                raise UnreadableError("it is encrypted, or packed by an unusual method", "Save it again, unprotected.")
            with self._zip.open(member) as file:
                return file.read(member.file_size + 1)

    def _read_zstandard(self, member: zipfile.ZipInfo) -> bytes:
        """zipfile lacks this method before Python 3.14, and Inspect writes a large member as several frames."""
        lengths = _LOCAL_HEADER.unpack_from(self._data, member.header_offset)
        start = member.header_offset + _LOCAL_HEADER.size + sum(lengths)
        packed = pa.BufferReader(self._data[start : start + member.compress_size])
        content: bytes = pa.CompressedInputStream(packed, "zstd").read(member.file_size)
        if zlib.crc32(content) != member.CRC:
            raise damaged("zip archive")
        return content
