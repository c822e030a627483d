"""For the student: lessons, labs, predictions and checks.

What a student calls  checking (`mg.check`), predicting (`mg.predict`), labs
The content           lessons/ (one file for each notebook), catalog (finds entries by name)
Writing an exercise   authoring (the public names), lesson, verifying, instructor_files
Writing its check     trial, expectations, inputs, random_runs, stages/ (for the labs)
Judging an answer     judging, cells (reads an answer's source)
The running kernel    cell_history, reminders (about skipped cells), open_notebook
Saved files           saved_work, choice_store, material (the course's notebooks)

A prediction is a multiple-choice question about a program. An exercise asks for code: its
"starter" is the unfinished cell that the student gets, and its "check" tests the answer.
"""

from minigraph.engine.graph.origin import counted_as_user_code

# Errors and pictures point at the lines of the course's programs, as they do at a student's.
counted_as_user_code.append(__name__)
