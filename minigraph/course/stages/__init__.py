"""The code that checks the exercises of labs 15 to 17.

The "small engine" is the short engine that the labs study. The "real engine" is the one behind
`tf`. A "stage" is one function of the small engine, which the student writes again. "Ours" is the
course's version of a stage. An "open problem" is a lab's last exercise, with no given solution.
"""
