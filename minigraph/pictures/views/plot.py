"""A series as a matplotlib plot."""

from itertools import cycle, zip_longest
from math import nan

from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from minigraph.pictures.view_models.trace import Series

_DASHES = ("-", "--", "-.", ":")
_MARKERS = "os^vD"
_MOST_MARKED = 60


def plot_series(series: Series, axes: Axes | None = None) -> Axes:
    """Plot a line for each element. Lines differ in dashes and markers as well as in colour."""
    if axes is None:
        _, axes = pyplot.subplots(figsize=(7, 2.8), layout="constrained")
    lines = zip_longest(*series.values, fillvalue=nan)
    styles = zip(cycle(_DASHES), cycle(_MARKERS))
    for label, line in zip(series.labels, lines, strict=True):
        dashes, marker = next(styles)
        shown = marker if len(series.steps) <= _MOST_MARKED else ""
        axes.step(series.steps, line, where="post", linestyle=dashes, marker=shown, label=label)
    axes.set_title(series.title, parse_math=False)
    axes.set(xlabel="step", ylabel=series.quantity)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if all(value.is_integer() for row in series.values for value in row):
        axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    if len(series.labels) > 1:
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize="small", ncols=2)
    return axes
