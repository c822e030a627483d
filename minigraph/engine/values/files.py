"""Writing a file so that it is whole, or as it was."""

import errno
import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path


def write_whole(path: str | os.PathLike[str], contents: str | bytes, *, mode: int = 0o666) -> None:
    """Text is written as UTF-8. A failure changes nothing, and its OSError names `path`.

    An earlier file keeps its permissions and its group. A new one gets `mode`, less the umask.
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
    if target.exists() and not os.access(target, os.W_OK):  # renaming would not ask
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".draft-{secrets.token_hex(6)}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if target.exists():
                _share_like(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # some disks say only now that they are full
        os.replace(draft, target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _share_like(earlier: Path, draft: Path) -> None:
    """Whoever could open the earlier file can open the new one."""
    if os.name == "posix":
        owners = earlier.stat()
        with suppress(PermissionError):  # the group takes a member, and the owner takes root
            os.chown(draft, -1, owners.st_gid)
            os.chown(draft, owners.st_uid, -1)
    with suppress(PermissionError):  # some shared drives have no permissions to set
        shutil.copystat(earlier, draft)  # access lists too; writing then renews the time
