"""A second copy of each prediction's choices, in a hidden file beside the notebooks.

Run All clears every output at once, and the site saves the notebook within seconds. That can be
before a new kernel has read the choices out of those outputs.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from minigraph.course.lesson import Prediction
from minigraph.pictures.view_models.choices import Choices


class KeptChoices(Choices):
    def add(self, choice: str) -> None:
        super().add(choice)
        with suppress(OSError):
            _file(self.prediction).write_text(json.dumps(asdict(self)))


def recall(otherwise: Callable[[Prediction], Choices], prediction: Prediction) -> Choices:
    with suppress(OSError, ValueError):
        kept = KeptChoices(**json.loads(_file(prediction.name).read_bytes()))
        if {kept.first, kept.last} <= prediction.replies.keys():
            return kept
    return KeptChoices(**asdict(otherwise(prediction)))


def _file(prediction: str) -> Path:
    return Path(f".choices-{prediction}.json")
