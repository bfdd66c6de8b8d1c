"""Named files to and from .tar.gz and .zip, in memory. What is read comes from strangers."""

from __future__ import annotations

import gzip
import io
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator

from ascendbench.common.textfiles import MAX_TEXT_BYTES
from ascendbench.errors import TabError

# For an archive, and again for what it unpacks to.
MAX_ARCHIVE_BYTES = 64 << 20
MAX_ENTRIES = 30_000
_ZIP_MAGIC, _GZIP_MAGIC, _ZIP_DIRECTORY_ENTRY = b"PK", b"\x1f\x8b", b"PK\x01\x02"
_LONGEST_NAME = 255
_UNIX = 3
_DAMAGE = (
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, struct.error),
    *(OSError, EOFError, ValueError, OverflowError, RuntimeError),
)


def write_zip(files: dict[str, bytes]) -> bytes:
    """Not compressed, so the bytes depend on no library's version."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = _UNIX, (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, content)
    return buffer.getvalue()


def write_tar_gz(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with (
        gzip.GzipFile(fileobj=buffer, mode="wb", mtime=0) as stream,
        tarfile.open(fileobj=stream, mode="w", format=tarfile.USTAR_FORMAT, encoding="utf-8") as archive,
    ):
        for name, content in sorted(files.items()):
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def media_type(raw: bytes) -> str:
    return "application/zip" if raw.startswith(_ZIP_MAGIC) else "application/gzip"


def read_files(raw: bytes) -> dict[str, bytes]:
    """The plain files of an archive, by names that cannot leave the folder they are joined to."""
    if not raw.startswith((_ZIP_MAGIC, _GZIP_MAGIC)):
        raise TabError("it is neither a .tar.gz nor a .zip archive. Make one with `tab package`.")
    _check_total(len(raw))
    files: dict[str, bytes] = {}
    try:
        for name, content in _zip_entries(raw) if raw.startswith(_ZIP_MAGIC) else _tar_entries(raw):
            plain_name = _plain_name(name)
            if plain_name in files:
                raise TabError(f"it holds {name!r} twice.")
            if content is not None:
                files[plain_name] = content
    except _DAMAGE as error:
        raise TabError(f"the archive is damaged ({str(error)[:200]}). Make or fetch it again.") from error
    return files


def _plain_name(name: str) -> str:
    if len(name) > _LONGEST_NAME:
        raise TabError(f"the name {name[:60]!r}... is longer than {_LONGEST_NAME} characters.")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if ".." in parts or "\\" in name or re.match(r"/|[A-Za-z]:", name):
        raise TabError(f"the path {name!r} could lead outside the archive.")
    if not name.isprintable():
        raise TabError(f"the name {name!r} is not printable UTF-8 text.")
    return "/".join(parts)


def _check_total(size: int) -> None:
    if size > MAX_ARCHIVE_BYTES:
        raise TabError(f"it is larger, packed or unpacked, than the limit of {MAX_ARCHIVE_BYTES >> 20} MiB.")


def _check_count(count: int) -> None:
    if count > MAX_ENTRIES:
        raise TabError(f"it has more than the limit of {MAX_ENTRIES:,} entries.")


def _check_entry(name: str, size: int, *, plain: bool) -> None:
    if not plain:
        raise TabError(f"{name[:_LONGEST_NAME]!r} is a link or a special file; only plain files are allowed.")
    if not 0 <= size <= MAX_TEXT_BYTES:
        raise TabError(f"{name[:_LONGEST_NAME]!r} is larger than the limit of {MAX_TEXT_BYTES:,} bytes.")


def _zip_entries(raw: bytes) -> Iterator[tuple[str, bytes | None]]:
    _check_count(raw.count(_ZIP_DIRECTORY_ENTRY))  # Before zipfile builds an object for each.
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        _check_total(sum(max(entry.file_size, entry.compress_size) for entry in archive.infolist()))
        for entry in archive.infolist():
            name, kind = entry.orig_filename, stat.S_IFMT(entry.external_attr >> 16)
            _check_entry(name, entry.file_size, plain=kind in (0, stat.S_IFREG, stat.S_IFDIR))
            # zipfile cannot bound the output of the other methods.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise TabError(f"{name[:_LONGEST_NAME]!r} is compressed by a method other than deflate.")
            with archive.open(entry) as stream:
                yield name, None if name.endswith("/") else stream.read(entry.file_size + 1)


def _tar_entries(raw: bytes) -> Iterator[tuple[str, bytes | None]]:
    """Walks the headers itself: `tarfile.open` can be stalled or sent in circles by a crafted extension."""
    with gzip.GzipFile(fileobj=io.BytesIO(raw)) as stream:
        tar = stream.read(MAX_ARCHIVE_BYTES + 1)
    _check_total(len(tar))
    block = tarfile.BLOCKSIZE
    offset = count = 0
    long_name = None
    while (header := tar[offset : offset + block]) != bytes(block):
        entry = tarfile.TarInfo.frombuf(header, "utf-8", "surrogateescape")
        extension = entry.type in (tarfile.XHDTYPE, tarfile.XGLTYPE, tarfile.GNUTYPE_LONGNAME)
        is_file = entry.type in (tarfile.REGTYPE, tarfile.AREGTYPE)
        _check_entry(entry.name, entry.size, plain=is_file or entry.isdir() or extension)
        count += 1
        _check_count(count)
        content = tar[offset + block : offset + block + entry.size]
        padding = -entry.size % block
        offset += block + entry.size + padding
        if entry.type == tarfile.GNUTYPE_LONGNAME:
            long_name = content.rstrip(b"\0").decode()
        elif not extension:
            yield long_name or entry.name, content if is_file else None
            long_name = None
        elif b" path=" in content:
            long_name = content.partition(b" path=")[2].partition(b"\n")[0].decode()
    if tar.count(0, offset) != len(tar) - offset:
        raise TabError("it holds data after the end of its last file.")
