"""For the student: lessons, labs, predictions and checks."""
