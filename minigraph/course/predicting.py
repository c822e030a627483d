"""`mg.predict`: a question that reveals nothing until it has been answered."""

from functools import cache, partial

from minigraph.course import catalog, choice_store
from minigraph.course.lesson import Prediction
from minigraph.pictures.view_models.choices import Choices
from minigraph.pictures.views.question import Question


def predict(name: str) -> Question:
    """Ask a prediction. Answer with its buttons, or with `.answer("B")`."""
    prediction = catalog.find_prediction(name)
    return Question(
        prediction.question,
        prediction.replies,
        prediction.right,
        _choices_of(prediction),
        keep=partial(choice_store.save, prediction),
    )


@cache
def _choices_of(prediction: Prediction) -> Choices:
    """Return the student's choices. All widgets of one prediction share this object."""
    return choice_store.load(prediction)
