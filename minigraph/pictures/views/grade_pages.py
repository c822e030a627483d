"""Standalone pages: one student's feedback, and a summary of the class."""

from collections.abc import Sequence
from itertools import groupby

from minigraph.pictures.view_models.grades import ExerciseTally, Feedback, WrongChoice
from minigraph.pictures.view_models.words import counted
from minigraph.pictures.views.cards import GREEN, ORANGE, box, paragraph, prose
from minigraph.pictures.views.markup import escape, tag
from minigraph.pictures.views.page import standalone_page

_STYLE = """body{font:16px/1.5 system-ui,sans-serif}table{border-collapse:collapse}
th,td{padding:6px 12px;border-bottom:1px solid #8886;text-align:left;vertical-align:top}
iframe{width:100%;height:min(560px,100vh);border:0}"""
# A frame that is given as text inherits this policy.
_NO_NETWORK = (
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'none'\">"
)


def feedback_page(student: str, answers: Sequence[Feedback]) -> str:
    earned = sum(answer.points for answer in answers if answer.passed)
    possible = sum(answer.points for answer in answers)
    parts = [tag("p", f"Points: {earned:g} of {possible:g}.")]
    for lesson, own in groupby(answers, lambda answer: answer.lesson):
        parts += [tag("h2", escape(lesson)), *map(_answer, own)]
    return _page(f"Feedback for {student}", parts)


def class_page(
    students: int, tallies: Sequence[ExerciseTally], wrong: Sequence[WrongChoice]
) -> str:
    outcomes = ["Passed", "Failed", "Not tried", "Unreadable file", "Not handed in"]
    exercises = [
        [
            f"`{x.exercise}`\n{x.lesson}",
            x.passed,
            x.failed,
            x.not_tried,
            x.unreadable,
            x.not_handed_in,
            x.commonest_message,
        ]
        for x in tallies
    ]
    choices = [
        [f"{x.chosen_by} of {x.answered_by}", x.question, x.choice, x.right, x.misconception]
        for x in wrong
    ]
    return _page(
        f"The class: {counted(students, 'student')}",
        [
            tag("h2", "Exercises, the least often passed first"),
            _table(["Exercise", *outcomes, "Commonest failure"], exercises),
            tag("h2", "Wrong predictions, the most often chosen first"),
            tag("p", "Only a first choice counts, and only if it was saved in the notebook."),
            _table(["Chosen by", "Question", "Chosen", "Right", "The misconception"], choices),
        ],
    )


def _answer(answer: Feedback) -> str:
    sign, colour = ("✓", GREEN) if answer.passed else ("✗", ORANGE)
    earned = answer.points if answer.passed else 0
    heading = f"{sign} `{answer.exercise}`: {earned:g} of {answer.points:g}"
    card = box(colour, paragraph(tag("b", prose(heading))), paragraph(prose(answer.message)))
    if answer.stepper:
        return card + paragraph("Step through the runs that show it:") + _isolated(answer.stepper)
    return card


def _isolated(stepper: str) -> str:
    """Put a stepper in a frame that can reach neither the page nor the network.

    The stepper's HTML was made in the student's kernel, so it may hold any script.
    """
    page = standalone_page(stepper, "Stepper")
    return tag(
        "iframe", title="Stepper", sandbox="allow-scripts", allow="fullscreen *", srcdoc=page
    )


def _table(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    if not rows:
        return tag("p", "There are none.")
    cells = [tag("tr", *(tag("td", prose(str(cell))) for cell in row)) for row in rows]
    return tag("table", tag("tr", *(tag("th", words) for words in heading)), *cells)


def _page(title: str, parts: Sequence[str]) -> str:
    body = tag("style", _STYLE) + tag("h1", escape(title)) + "".join(parts)
    return standalone_page(body, title).replace("</head>", f"{_NO_NETWORK}</head>", 1)
