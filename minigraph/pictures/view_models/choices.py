"""What a learner chose in a prediction, as a notebook stores it."""

from dataclasses import asdict, dataclass

MIME_TYPE = "application/vnd.minigraph.choices+json"


@dataclass
class Choices:
    """Each is the text of a choice, which outlasts a change of letters; empty until she chooses."""

    prediction: str
    first: str = ""
    last: str = ""

    def add(self, choice: str) -> None:
        self.first, self.last = self.first or choice, choice

    def as_output(self) -> dict[str, dict[str, str]]:
        """An entry for an output's data. Front ends save it, and show nothing of it."""
        return {MIME_TYPE: asdict(self)} if self.first else {}
