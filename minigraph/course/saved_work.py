"""Reading a student's choices and passes from the parsed JSON of a saved notebook."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from minigraph.pictures.view_models.choices import MIME_TYPE, Choices

_PASS = re.compile(r"^✓ Passed: `(\w+)`|^`(\w+)` passed before the restart\.$", re.MULTILINE)


def choices_in(notebook: Mapping[str, Any]) -> dict[str, Choices]:
    """Return the first and the last choice in each answered prediction, by its name."""
    found: dict[str, Choices] = {}
    for record in _shown_as(MIME_TYPE, notebook):
        match record:
            case {"prediction": str(name), "first": str(first), "last": str(last)}:
                found.setdefault(name, Choices(name, first)).add(last)
    return found


def passes_in(notebook: Mapping[str, Any]) -> set[str]:
    """Return the exercises whose saved output says "Passed". Grading must not trust this text."""
    texts = ("".join(text) for text in _shown_as("text/plain", notebook))
    return {"".join(names) for text in texts for names in _PASS.findall(text)}


def _shown_as(mime_type: str, notebook: Mapping[str, Any]) -> Iterator[Any]:
    for cell in notebook.get("cells", []):
        outputs = cell.get("outputs")
        for output in outputs if isinstance(outputs, list) else []:
            match output:
                case {"data": dict(data)} if mime_type in data:
                    yield data[mime_type]
