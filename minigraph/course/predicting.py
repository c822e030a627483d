"""`mg.predict`: a question that reveals nothing until it has been answered."""

from minigraph.course import catalog
from minigraph.views.question import Question


def predict(name: str) -> Question:
    """Ask a prediction. Answer with its buttons, or with `.answer("B")`."""
    prediction = catalog.find_prediction(name)
    return Question(prediction.question, prediction.replies, prediction.right)
