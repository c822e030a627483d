"""The closing line of an explanation: what was checked, and what was not."""

from minigraph.analysis.explain import Explanation
from minigraph.analysis.recording import Recording
from minigraph.pictures.view_models.words import counted
from minigraph.watching.watcher import Watcher


def verdict_on_arrays(watcher: Watcher, is_all_clear: bool) -> str:
    """Return the closing line for a NumPy, PyTorch or JAX program."""
    if not watcher.count:
        return f"Nothing was checked, because {watcher.stopped or 'no line ran'}."
    lines = counted(watcher.count, "executed line")
    stop = f" Watching stopped there: {watcher.stopped}." if watcher.stopped else ""
    return (
        f"{'No findings in' if is_all_clear else 'Checked'} {lines}.{stop} "
        "Looked for: shared buffers, lost writes, writes before a backward pass, gradients that "
        "pile up, Python under `jit`, and reused keys. "
        "Not checked: sharing that may be intended, other threads, and code that did not run."
    )


def verdict(recording: Recording, explanation: Explanation, is_all_clear: bool) -> str:
    """Return the closing line. Only an all-clear begins with "No findings"."""
    if not recording.runs:
        looked_at = "only the building of the graph" if explanation.findings else "nothing"
        return f"No tf.Session ran anything, so {looked_at} was checked."
    runs = len([run for run in recording.runs if not run.is_skipped]) + recording.tape.skipped
    checked = f"{'No findings in' if is_all_clear else 'Checked'} {counted(runs, 'run')}"
    left_out = ["other feeds", "code that did not run"]
    if any(found.kind == "optimizer" for found in explanation.findings):
        checked += ", as written or optimized"
    elif recording.is_optimized and (explanation.findings or recording.has_threads):
        checked += ", as optimized"
    elif explanation.findings or recording.has_threads or recording.tape.stopped:
        left_out.insert(0, "the optimizer")
    else:
        checked += ", as written or optimized"
    if recording.has_threads:
        left_out.insert(0, "the order of threads")
    elif not explanation.findings and not explanation.unchecked:
        if explanation.searched < runs:
            checked += f"; every schedule of {explanation.searched:,} of them was tried"
            checked += ", and the others take the same branches"
        else:
            checked += "; every schedule of each was tried"
    line = f"{checked}. Not checked: {', '.join(left_out[:-1])}, and {left_out[-1]}."
    if recording.has_threads:
        line += (
            " To try every order of threads, use `minigraph run --explore`, "
            "`%%minigraph --explore` or `mg.explore(function)`."
        )
    return line
