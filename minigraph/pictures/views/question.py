"""A multiple-choice question. The replies stay in the kernel until the student has chosen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

import ipywidgets
from IPython.display import display

from minigraph.pictures.view_models.choices import Choices
from minigraph.pictures.views.cards import BLUE, GREEN, ORANGE, Card, box, paragraph, prose
from minigraph.pictures.views.cover import Cover
from minigraph.pictures.views.fallback import WidgetFallback
from minigraph.pictures.views.markup import tag

_UNANSWERED = "Choose before you read on. Run this cell to get buttons that reply."
_ANSWERED = (
    "To go on from here, select this cell, choose Run ▸ Run All Above Selected Cell, "
    "and then run it."
)
_KEPT = "Your choices are kept in this folder."
_NOT_KEPT = "Running it in a new kernel may clear your choices."
_PAGE_RELOADED = "This page has been reloaded. Run this cell again, so that your choice is saved."


@dataclass(frozen=True, repr=False)
class Reply(Card):
    """The reply to a choice. As a cell's result, it also saves the choice in the notebook."""

    record: Mapping[str, Any]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return dict(self.record)


class Question(ipywidgets.VBox):  # type: ignore[misc]
    """A widget with a button for each choice, and the reply to the latest choice.

    `keep` stores the choices outside the notebook, and returns whether that worked.
    """

    def __init__(
        self,
        question: str,
        replies: Mapping[str, str],
        right: str,
        chosen: Choices,
        keep: Callable[[Choices], bool],
    ) -> None:
        self._keep = keep
        self._is_kept = bool(chosen.first) and keep(chosen)
        self._choices = dict(zip(ascii_uppercase, replies, strict=False))
        self._letters = {choice: letter for letter, choice in self._choices.items()}
        self._replies, self._right, self._chosen = replies, right, chosen
        self._card = _question_card(question, self._choices)
        self._buttons = {letter: self._button(letter) for letter in self._choices}
        self._reply = ipywidgets.HTML(layout={"margin": "0 20px 0 0"})  # as the question has
        self._fallbacks: list[WidgetFallback] = []
        row = [ipywidgets.Label("Your prediction:"), *self._buttons.values()]
        self._cover = Cover()
        super().__init__([ipywidgets.HBox(row), self._reply, self._cover])
        for choice in filter(None, [chosen.first, chosen.last]):
            self._show_reply(choice)

    def answer(self, letter: str) -> Card:
        """Choose, as a button does, and get the reply."""
        letter = str(letter).strip().upper()
        if letter not in self._choices:
            raise ValueError(f"Answer with one of the letters {', '.join(self._choices)}.")
        self._chosen.add(self._choices[letter])
        self._cover.remove()
        self._is_kept = self._keep(self._chosen)
        card = self._show_reply(self._choices[letter])
        for fallback in self._fallbacks:
            fallback.update(self._without_kernel())
        return Reply(card.text, card.html, self._chosen.as_output())

    def _button(self, letter: str) -> ipywidgets.Button:
        button = ipywidgets.Button(
            description=letter, tooltip=self._choices[letter], layout={"width": "4em"}
        )
        button.on_click(lambda _: self._on_click(letter))
        return button

    def _on_click(self, letter: str) -> None:
        self.answer(letter)
        if not all(fallback.is_in_reach for fallback in self._fallbacks):
            self._reply.value += tag("small", _PAGE_RELOADED)

    def _show_reply(self, choice: str) -> Card:
        is_right = choice == self._right
        card = self._reply_card(choice, ending="" if is_right else " Try again.")
        self._reply.value = card.html
        self._buttons[self._letters[choice]].button_style = "success" if is_right else "warning"
        return card

    def _reply_card(self, choice: str, label: str = "", ending: str = "") -> Card:
        letter, is_right = self._letters[choice], choice == self._right
        heading = label + (f"✓ Yes, {letter}." if is_right else f"✗ Not {letter}.")
        words = self._replies[choice] + ending
        reply = tag("span", tag("b", heading), " ", prose(words), role="status")
        return Card(f"{heading} {words}", box(GREEN if is_right else ORANGE, reply))

    def _without_kernel(self) -> dict[str, Any]:
        """Return the output that a saved notebook shows in place of the buttons."""
        first, last = self._chosen.first, self._chosen.last
        labels = {first: "Your first choice: ", last: "Your last choice: "}
        cards = [
            self._reply_card(choice, "Your choice: " if first == last else label)
            for choice, label in labels.items()
            if choice
        ]
        advice = _UNANSWERED
        if cards:
            advice = f"{_ANSWERED} {_KEPT if self._is_kept else _NOT_KEPT}"
        return self._chosen.as_output() | {
            "text/plain": "\n".join([*(card.text for card in cards), advice]),
            "text/html": "".join(card.html for card in cards) + tag("small", advice),
        }

    def __repr__(self) -> str:
        return self._card.text

    def _ipython_display_(self) -> None:
        if not self._chosen.first:
            self._cover.hide_later_cells()
        display(self._card)
        self._fallbacks.append(WidgetFallback(self, self._without_kernel()))


def _question_card(question: str, choices: Mapping[str, str]) -> Card:
    lines = [f"  {letter}. {choice}" for letter, choice in choices.items()]
    rows = [paragraph(tag("b", f"{letter}. "), prose(choice)) for letter, choice in choices.items()]
    html = box(BLUE, paragraph(tag("b", "Predict. "), prose(question)), *rows)
    return Card("\n".join([f"Predict. {question}", *lines]), html)
