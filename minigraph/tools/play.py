"""`mg.play`: a game in which the student is the scheduler of one run."""

from dataclasses import asdict
from typing import Any

from minigraph.analysis.game import Game
from minigraph.analysis.goals import is_error_class, is_reached
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.runtime.session import Session
from minigraph.pictures.presenters.game import choices_of, exact_ending, position_of, value_text
from minigraph.pictures.presenters.run.sentences import error_in_brief
from minigraph.pictures.views.markup import escape, tag
from minigraph.pictures.views.page import image
from minigraph.pictures.views.stepper import Stepper
from minigraph.pictures.views.still import standalone_svg
from minigraph.pictures.views.widgets import GameWidget
from minigraph.tools.recording import Playback


class Play(GameWidget):
    """A run that waits to be told which op fires next, by a click or from Python."""

    def __init__(self, game: Game, goal: Any, goal_text: str) -> None:
        self._game, self._goal, self._goal_text = game, goal, goal_text
        super().__init__(self._without_kernel, picture=self._draw())
        self.on_msg(self._on_move)

    @property
    def choices(self) -> list[str]:
        """The ready ops whose order may matter, and the items that a shuffle queue could pick."""
        return [choice.label for choice in choices_of(self._game)]

    @property
    def reached(self) -> bool:
        """Whether the run has ended, and met the goal."""
        game = self._game
        if game.outcome is None or self._goal is None:
            return False
        all_values = game.possible_values if game.knows_every_value else []
        return is_reached(self._goal, game.outcome, all_values)

    @property
    def recording(self) -> Playback:
        """The run so far, to step through or to explain."""
        return Playback(tape=self._game.recording.tape)

    def choose(self, choice: int | str) -> None:
        """Make one of the moves in `choices`, given by its index or its text."""
        choices = self.choices
        if choice not in choices and choice not in range(len(choices)):
            why = f"The choices are {choices}." if choices else "The run has ended."
            raise ValueError(f"Cannot fire {choice!r}. {why}")
        self._game.choose(choices.index(choice) if isinstance(choice, str) else choice)
        self.picture = self._draw()

    def undo(self) -> None:
        """Take back the latest move."""
        self._game.undo()
        self.picture = self._draw()

    def reset(self) -> None:
        self._game.reset()
        self.picture = self._draw()

    def _on_move(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        match message:
            case {"move": "choose", "index": index, "turn": turn} if turn == len(self._game.moves):
                self.choose(index)
            case {"move": "undo"}:
                self.undo()
            case {"move": "reset"}:
                self.reset()

    def _draw(self) -> dict[str, Any]:
        self._stepper = Stepper(position_of(self._game))
        result, status = self._judge()
        return self._stepper.data(0) | {
            "kind": "game",
            "goal": self._goal_text,
            "status": status,
            "result": result,
            "moves": len(self._game.moves),
            "choices": [asdict(choice) for choice in choices_of(self._game)],
        }

    def _judge(self) -> tuple[str, str]:
        """Return the state of the game, as one word for the CSS and as a sentence."""
        game = self._game
        if game.outcome is None:
            if all(option.picks for option in game.options):
                return "playing", "Which item does the shuffle queue pick?"
            return "playing", "Which ready op fires next?"
        ending = f"The run {exact_ending(game, game.outcome)}."
        if not game.moves:
            ending = f"There is nothing to choose, because no two ops conflict. {ending}"
        if self._goal is None:
            return "ended", ending
        try:
            if self.reached:
                return "won", f"Goal reached! {ending}"
        except Exception as error:  # an error raised from a click is not displayed
            return "missed", f"{ending} The goal's test raised {error_in_brief(error)}"
        advice = " Try other choices." if game.moves else ""
        return "missed", f"{ending} That is not the goal.{advice}"

    def _without_kernel(self) -> dict[str, str]:
        lines = [self._goal_text, self.picture["status"]]
        lines += [f"  {number}. {label}" for number, label in enumerate(self.choices, 1)]
        words = "\n".join(filter(None, lines))
        svg = standalone_svg(self._stepper.still(self.picture["last"]), words)
        hint = tag("p", tag("b", "This is a still picture. Run the cell to play."))
        html = tag("div", hint, tag("pre", escape(words)), image(svg, words))
        return {"text/plain": words, "text/html": html}


@filter_traceback
def play(
    session: Session, fetches: Any, feed_dict: Any = None, *, goal: Any = None, goal_text: str = ""
) -> Play:
    """Be the scheduler of one run: click the ready op that fires next. The session is not changed.

    `goal` is the result wanted, a function that tests the result, or a class of error.
    `goal_text` describes it, such as "Make the balance end at 1030".
    """
    return Play(Game(session, fetches, feed_dict), goal, goal_text or _describe(goal))


def _describe(goal: Any) -> str:
    if goal is None:
        return ""
    if is_error_class(goal):
        return f"Goal: make the run raise {goal.__name__}."
    if callable(goal):
        return "Goal: find a result that passes the test."
    return f"Goal: make the run return {value_text(goal)}."
