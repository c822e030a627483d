"""Unpacks zips into a temporary folder, with one limit on the total size of all of them."""

import errno
import lzma
import tempfile
import unicodedata
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from minigraph.classroom.refusal import Refusal

MAX_BYTES = 2_000_000_000
MAX_FILES = 20_000

_UTF8_FLAG = 0x800
# A password raises RuntimeError, and an unknown compression NotImplementedError.
_FAULTS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
_GRADERS_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EMFILE)


class BadArchive(Exception):
    """The message completes the sentence "This is an archive that ..."."""


@dataclass
class Scratch:
    root: Path
    bytes_used: int = 0
    files_used: int = 0

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.root))

    def unpack(self, path: Path) -> Path:
        """Unpack a zip into a new folder, and return the folder.

        `zipfile` writes no link, nothing outside the folder, and no more than the declared sizes.
        """
        try:
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
                self._reserve(len(members), sum(member.file_size for member in members))
                folder = self.new_folder()
                for member in members:
                    member.filename = _name_of(member)
                    archive.extract(member, folder)
                return folder
        except _FAULTS as error:
            if isinstance(error, OSError) and error.errno in _GRADERS_FAULTS:
                raise
            raise BadArchive(f"cannot be unpacked: {error}") from None

    def _reserve(self, files: int, size: int) -> None:
        if limit := _limit_passed(files, size):
            raise BadArchive(f"goes past the limit of {limit}")
        self.files_used += files
        self.bytes_used += size
        # The student whose zip happens to come last must not lose marks for this.
        if limit := _limit_passed(self.files_used, self.bytes_used):
            raise Refusal(f"together, the zips go past the limit of {limit}. Grade fewer at once")


def _limit_passed(files: int, size: int) -> str | None:
    if files > MAX_FILES:
        return f"{MAX_FILES:,} unpacked files"
    if size > MAX_BYTES:
        return f"{MAX_BYTES / 1e9:g} GB unpacked"
    return None


def _name_of(member: zipfile.ZipInfo) -> str:
    """Return a member's name as its author typed it."""
    name = member.filename
    if not member.flag_bits & _UTF8_FLAG:  # macOS writes UTF-8, but does not set the flag
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name).replace("\\", "/")  # PowerShell 5 writes \
