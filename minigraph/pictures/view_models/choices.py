"""What a student chose in a prediction, as a notebook stores it."""

from dataclasses import asdict, dataclass

MIME_TYPE = "application/vnd.minigraph.choices+json"


@dataclass
class Choices:
    """The first and the last choice in a prediction, which are empty until the student chooses.

    A choice is stored as its text, so that it stays valid if the choices are put in another order.
    """

    prediction: str
    first: str = ""
    last: str = ""

    def add(self, choice: str) -> None:
        self.first, self.last = self.first or choice, choice

    def as_output(self) -> dict[str, dict[str, str]]:
        """Return an entry for an output's data. Front ends save the entry, and do not show it."""
        return {MIME_TYPE: asdict(self)} if self.first else {}
