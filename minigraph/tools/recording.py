"""`mg.watch`, and the recording that it gives."""

from __future__ import annotations

import copy
import operator
import sys
from dataclasses import replace
from numbers import Integral
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from minigraph.analysis.recording import Recording
from minigraph.engine.graph.graph import get_default_graph
from minigraph.pictures.presenters.comparison import against, with_state_only
from minigraph.pictures.presenters.graph.selection import op_named_by
from minigraph.pictures.presenters.run.sentences import error_in_brief
from minigraph.pictures.presenters.run.series import series_of
from minigraph.pictures.presenters.run.trace import outliner_for, trace_of
from minigraph.pictures.presenters.statements import trace_of_statements
from minigraph.pictures.view_models.outline import Diagram
from minigraph.pictures.view_models.source import SourceTrace
from minigraph.pictures.view_models.trace import Trace
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.panels.lanes_picture import HALF_PAGE
from minigraph.pictures.views.plain_text import trace_text
from minigraph.pictures.views.source_stepper import SourceStepper
from minigraph.pictures.views.stepper import Stepper
from minigraph.tools.drawing import Drawing
from minigraph.tools.showing import Picture
from minigraph.watching.watcher import Watcher

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from minigraph.pictures.views.widgets import StepperWidget


class Playback(Recording, Picture):
    """The runs of a `with mg.watch()` block. It shows itself as the stepper.

    Each of `runs` has the `value` that it returned, or the `error` that it raised.
    """

    _opening: int | None = None
    _traced: tuple[object, Trace] | None = None
    _drawn: Stepper | None = None
    _watcher: Watcher | None = None
    _arrays: Watcher | None = None  # the watcher, if the code was NumPy, PyTorch or JAX

    def __enter__(self) -> Self:
        super().__enter__()
        if self._watcher:
            self._watcher.start(sys._getframe(1))
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        if watcher := self._watcher:
            watcher.stop(error)
        super().__exit__(kind, error, trace)
        self._watcher = None
        if watcher and watcher.saw_arrays and not self.runs:
            self._arrays = watcher

    @property
    def _has_steps(self) -> bool:
        return bool(self.runs or (self._arrays and self._arrays.snapshots.steps))

    @property
    def last_step(self) -> int:
        """The number of the last step. The first is 0."""
        return len(self._trace().steps) - 1

    def at(self, step: int) -> Self:
        """Return the same recording, opening at this step. -1 is the last step."""
        steps = range(self.last_step + 1)
        if not -len(steps) <= operator.index(step) < len(steps):
            raise IndexError(f"There is no step {step} to show: they go from 0 to {steps[-1]}.")
        opened = copy.copy(self)
        opened._opening = steps[step]
        return opened

    def widget(self) -> StepperWidget:
        """Return the stepper as a widget, whose `step` Python can read, set and observe."""
        from minigraph.pictures.views.widgets import StepperWidget  # ipywidgets is slow to load

        picture = self._stepper().data(self._step)
        widget = StepperWidget(lambda: self.at(widget.step)._without_kernel(), picture=picture)
        widget.step = self._step
        return widget

    def plot(self, variable_or_queue: Any, ax: Axes | None = None) -> Axes:
        """Plot a variable's value, or a queue's length, against the step."""
        from minigraph.pictures.views.plot import plot_series  # matplotlib is slow to load

        return plot_series(series_of(self, op_named_by(variable_or_queue)), ax)

    def __repr__(self) -> str:
        if not self._has_steps:
            return f"Recording of no runs. {self._graph_so_far()!r}"
        return trace_text(self._trace(), self._step)

    @property
    def _step(self) -> int:
        return self._trace().opening if self._opening is None else self._opening

    def _live(self) -> list[dict[str, Any]]:
        if not self._has_steps:
            return self._graph_so_far()._live()
        return [self._stepper().data(self._step)]

    def _still(self) -> Panel:
        if not self._has_steps:
            return self._graph_so_far()._still()
        return self._stepper().still(self._step)

    @property
    def _diagram(self) -> Diagram:
        """The graph of the step that the recording opens on."""
        if not self.runs:
            return self._graph_so_far()._diagram
        trace = self._trace()
        return trace.diagrams[trace.runs[trace.steps[self._step].run].diagram]

    def _beside(self, other: Diagram) -> Self | Drawing:
        """Return a copy for one half of a comparison, with marks where `other` differs."""
        if not self.runs:
            return self._graph_so_far()._beside(other)
        trace, half = with_state_only(self._trace()), copy.copy(self)
        trace = replace(trace, diagrams=tuple(against(own, other) for own in trace.diagrams))
        half._traced, half._drawn = (self._progress, trace), Stepper(trace, HALF_PAGE)
        return half

    @property
    def _progress(self) -> object:
        return len(self.tape.events), self.error

    def _trace(self) -> Trace:
        """Build the trace when it is first needed, and again if the tape has grown."""
        if not self._has_steps:
            raise ValueError("Nothing ran while this was recorded, so it has no steps.")
        if self._traced is None or self._traced[0] != self._progress:
            trace = trace_of_statements(self._arrays) if self._arrays else trace_of(self)
            self._traced = self._progress, trace
        return self._traced[1]

    def _stepper(self) -> Stepper:
        if self._drawn is None or self._drawn.trace is not self._trace():
            trace = self._trace()
            self._drawn = SourceStepper(trace) if isinstance(trace, SourceTrace) else Stepper(trace)
        return self._drawn

    def _graph_so_far(self) -> Drawing:
        graph = self.graphs[0] if self.graphs else get_default_graph()
        why = f"Building stopped with {error_in_brief(self.error)}" if self.error else ""
        diagram = outliner_for(self, graph).diagram()
        return Drawing(diagram.noting(why))


def watch(seed: int | None = None, *, optimize: bool = False) -> Playback:
    """Record every run of every session in a `with` block, and any error that ends the block.

    A block of NumPy, PyTorch or JAX code is recorded line by line.

    With a `seed`, ready ops fire in a random order in place of the default one, and so do the
    threads that the block starts. With `optimize`, each run's graph is first rewritten, as a
    default TensorFlow Session would do.
    """
    if not isinstance(seed, Integral | None):
        raise TypeError(
            "mg.watch takes no program, only a seed. Use it as `with mg.watch() as r:`."
        )
    recording = Playback(None if seed is None else int(seed), optimize=optimize)
    recording._watcher = Watcher()
    return recording
