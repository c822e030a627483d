"""`mg.predict`: a question that reveals nothing until it has been answered."""

from minigraph.course import catalog, open_notebook
from minigraph.course.lesson import Prediction
from minigraph.course.saved_work import choices_in
from minigraph.pictures.view_models.choices import Choices
from minigraph.pictures.views.question import Question

_chosen: dict[Prediction, Choices] = {}


def predict(name: str) -> Question:
    """Ask a prediction. Answer with its buttons, or with `.answer("B")`."""
    prediction = catalog.find_prediction(name)
    if prediction not in _chosen:
        _chosen[prediction] = chosen_earlier(prediction)
    return Question(prediction.question, prediction.replies, prediction.right, _chosen[prediction])


def chosen_earlier(prediction: Prediction) -> Choices:
    """Running the cell again in a new kernel must not lose what was chosen in the old one."""
    saved = choices_in(open_notebook.as_first_seen()).get(prediction.name)
    is_valid = saved and {saved.first, saved.last} <= prediction.replies.keys()
    return saved if saved and is_valid else Choices(prediction.name)
