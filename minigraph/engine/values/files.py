"""Writing a file atomically: it gets all of the new contents, or keeps the old ones."""

import errno
import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path


def write_whole(path: str | os.PathLike[str], contents: str | bytes, *, mode: int = 0o666) -> None:
    """Write bytes, or text as UTF-8. A failure changes nothing, and its OSError names `path`.

    An existing file keeps its permissions and its group. A new one gets `mode`, minus the umask.
    """
    data = contents.encode() if isinstance(contents, str) else contents
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(data)  # a pipe or a device, which must not be replaced
        else:
            _replace(Path(os.path.realpath(path)), data, mode)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def _replace(target: Path, data: bytes, mode: int) -> None:
    if target.exists() and not os.access(target, os.W_OK):  # a rename would ignore this
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".draft-{secrets.token_hex(6)}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if target.exists():
                _copy_permissions(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # some file systems report a full disk only here
        os.replace(draft, target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_permissions(earlier: Path, draft: Path) -> None:
    """Give the draft the owner, group and permissions of the earlier file, where allowed."""
    if os.name == "posix":
        owners = earlier.stat()
        with suppress(PermissionError):  # only root can change the owner
            os.chown(draft, -1, owners.st_gid)
            os.chown(draft, owners.st_uid, -1)
    with suppress(PermissionError):  # some shared drives have no permissions to set
        shutil.copystat(earlier, draft)  # copies access lists too; the write updates the time
