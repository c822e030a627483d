"""For the instructor: editions, homework, the site and grading.

The commands      commands, refusal (the error that stops one), shell (prints a command line)
Course copies     editions, site/ (the course in a browser)
Own exercises     own_exercises (loads a file), sources (parses it), redaction (removes answers)
Handing them out  homework (the notebooks), checkers
Grading           grading/, bundles (the exercises, packed for a grading kernel)

An "edition" is a copy of the course with starters, with solutions, or for nbgrader. A "checker"
is the copy of an instructor's exercise file that students get: it has the checks and no answers.
"Hidden trials" are extra checks that only grading runs.
"""
