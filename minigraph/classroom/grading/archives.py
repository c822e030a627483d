"""Unpacking zips into scratch space, within one allowance for all of them."""

import lzma
import tempfile
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

MAX_BYTES = 2_000_000_000
MAX_FILES = 20_000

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
        """`zipfile` writes nothing outside the folder, no link, and no more than is declared."""
        try:
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
                self._allow(len(members), sum(member.file_size for member in members))
                folder = self.new_folder()
                for member in members:
                    member.filename = member.filename.replace("\\", "/")  # as PowerShell 5 zips
                    archive.extract(member, folder)
                return folder
        except _FAULTS as error:
            raise BadArchive(f"cannot be unpacked: {error}") from None

    def _allow(self, files: int, size: int) -> None:
        if self.files_used + files > MAX_FILES:
            raise BadArchive(f"goes past the limit of {MAX_FILES:,} unpacked files")
        if self.bytes_used + size > MAX_BYTES:
            raise BadArchive(f"goes past the limit of {MAX_BYTES / 1e9:g} GB unpacked")
        self.files_used += files
        self.bytes_used += size
