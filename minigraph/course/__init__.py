"""For the student: lessons, labs, predictions and checks."""

from minigraph.engine.graph.origin import counted_as_user_code

# Errors and pictures point at the lines of the course's programs, as they do at a student's.
counted_as_user_code.append(__name__)
