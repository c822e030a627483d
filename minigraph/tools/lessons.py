"""Where the lessons' notebooks are, and a link to one that works from any folder."""

import base64
import json
from functools import cache
from pathlib import Path

# In a wheel, notebooks/ is inside the package. In a checkout, it is beside the package.
_PACKAGE = Path(__file__).parents[1]
_IN_A_WHEEL = _PACKAGE / "course" / "shipped"
ROOT = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else _PACKAGE.parent


def link_to(lesson: str) -> str:
    """Return a link to the student's copy of a lesson if one is near, or else a download link."""
    name = f"{lesson}.ipynb"
    near = [*Path().glob(name), *Path().glob(f"*/{name}")]
    return near[0].as_posix() if near else _as_data(ROOT / "notebooks" / name)


@cache
def _as_data(path: Path) -> str:
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        if "outputs" in cell:
            cell.update(outputs=[], execution_count=None)
    packed = base64.b64encode(json.dumps(notebook).encode()).decode()
    return f"data:application/x-ipynb+json;base64,{packed}"
