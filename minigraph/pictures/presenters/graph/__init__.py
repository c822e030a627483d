"""Turns a graph into a `Diagram`. Start with `outline`, which calls most of the others.

selection        the ops behind the arguments of `mg.draw`
folding          which ops are shown, merged into another, or hidden
functional_ops   the same for map_fn, scan and the folds
leftovers        ops from earlier cells, which are left out
labels           the text of each node
boxes            the boxes around loops, branches and name scopes
scopes           which boxes are closed, and the view after each click
shrinking        the limits on a picture's size
"""
