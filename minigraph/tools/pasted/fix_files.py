"""`--fixes`: writing repaired scripts, without ever replacing a file."""

import io
import tokenize
from itertools import count
from pathlib import Path

from minigraph.engine.values.files import write_whole


def write_fix(text: str, folder: Path, original: bytes) -> Path:
    """Write the text under the first free name, with the original's encoding and line endings.

    A file that already holds exactly this text is used again. Returns the file's path.
    """
    encoding, _ = tokenize.detect_encoding(io.BytesIO(original).readline)
    contents = text.replace("\n", "\r\n" if b"\r\n" in original else "\n").encode(encoding)
    folder.mkdir(parents=True, exist_ok=True)
    paths = (folder / f"fix-{number}.py" for number in count(1))
    path = next(x for x in paths if not x.exists() or (x.is_file() and x.read_bytes() == contents))
    if not path.exists():
        write_whole(path, contents)
    return path
