"""The course: predictions, exercises, editions and grading."""
