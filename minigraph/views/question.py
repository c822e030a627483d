"""A multiple-choice question. The replies stay in the kernel until the learner has chosen."""

from collections.abc import Mapping
from string import ascii_uppercase
from typing import Any

import ipywidgets
from IPython.display import publish_display_data

from minigraph.views.cards import BLUE, GREEN, ORANGE, Card, box, paragraph, prose
from minigraph.views.markup import tag

_WITHOUT_BUTTONS = "Choose before you read on. Run this cell to get buttons that reply."


class Question(ipywidgets.VBox):  # type: ignore[misc]
    """The widget is a button for each choice, and the reply to the one last pressed."""

    def __init__(self, question: str, replies: Mapping[str, str], right: str) -> None:
        self._choices = dict(zip(ascii_uppercase, replies, strict=False))
        self._replies, self._right = replies, right
        self._card = _question_card(question, self._choices)
        self._buttons = {letter: self._button(letter) for letter in self._choices}
        self._reply = ipywidgets.HTML(layout={"margin": "0 20px 0 0"})  # as the question has
        row = [ipywidgets.Label("Your prediction:"), *self._buttons.values()]
        super().__init__([ipywidgets.HBox(row), self._reply])

    def answer(self, letter: str) -> Card:
        """Choose, as a button does, and get the reply."""
        letter = str(letter).strip().upper()
        if letter not in self._choices:
            raise ValueError(f"Answer with one of the letters {', '.join(self._choices)}.")
        choice = self._choices[letter]
        is_right = choice == self._right
        heading = f"✓ Yes, {letter}." if is_right else f"✗ Not {letter}."
        words = self._replies[choice] if is_right else f"{self._replies[choice]} Try again."
        reply = tag("span", tag("b", heading), " ", prose(words), role="status")
        card = Card(f"{heading} {words}", box(GREEN if is_right else ORANGE, reply))
        self._reply.value = card.html
        self._buttons[letter].button_style = "success" if is_right else "warning"
        return card

    def _button(self, letter: str) -> ipywidgets.Button:
        button = ipywidgets.Button(
            description=letter, tooltip=self._choices[letter], layout={"width": "4em"}
        )
        button.on_click(lambda _: self.answer(letter))
        return button

    def __repr__(self) -> str:
        return self._card.text

    def _ipython_display_(self) -> None:
        """Two outputs: a widget dies with its kernel, and the question must stay readable."""
        buttons: dict[str, Any] = self._repr_mimebundle_() | {
            "text/plain": _WITHOUT_BUTTONS,
            "text/html": tag("small", _WITHOUT_BUTTONS),
        }
        for data in {"text/plain": self._card.text, "text/html": self._card.html}, buttons:
            publish_display_data(data)


def _question_card(question: str, choices: Mapping[str, str]) -> Card:
    lines = [f"  {letter}. {choice}" for letter, choice in choices.items()]
    rows = [paragraph(tag("b", f"{letter}. "), prose(choice)) for letter, choice in choices.items()]
    html = box(BLUE, paragraph(tag("b", "Predict. "), prose(question)), *rows)
    return Card("\n".join([f"Predict. {question}", *lines]), html)
