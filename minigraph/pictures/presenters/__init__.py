"""Builds view models from graphs, recordings and the results of analyses.

graph/         a graph's nodes, edges, boxes and labels
run/           the steps of a recording
memory/        the memory panel, for a step of a run or for live arrays
comparison     the differences that `mg.compare` marks
game           the position and the choices of `mg.play`
results        the results that `mg.explore` lists
rewrites       the rewrites that `mg.optimize` shows
abbreviation   a value as short text, which all the others use
"""
