"""A graph before and after: first for all the rewrites together, and then for each."""

from dataclasses import replace
from typing import Any

from minigraph.pictures.view_models.rewrites import Rewrites
from minigraph.pictures.view_models.words import counted
from minigraph.pictures.views.cards import prose
from minigraph.pictures.views.drawing import drawing_data
from minigraph.pictures.views.graph_picture import draw_graph
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.still import beside, caption, stack


def rewrites_text(shown: Rewrites) -> str:
    lines = [f"  {n}. {x.rule}: {x.sentence}" for n, x in enumerate(shown.rewrites, 1)]
    return "\n".join([_heading(shown), *lines])


def rewrites_data(shown: Rewrites) -> dict[str, Any]:
    """What web/viewer/rewrites.js shows."""
    hint = " Step through them with the arrows." * bool(shown.rewrites)
    hint += f" The first {shown.drawn} are drawn." * (shown.drawn < len(shown.rewrites))
    whole = {"before": 0, "after": len(shown.diagrams) - 1, "rule": "", "op": ""}
    steps = [whole | {"sentence": prose(_heading(shown) + hint)}] + [
        {"before": n, "after": n + 1, "rule": x.rule, "op": x.op, "sentence": prose(x.sentence)}
        for n, x in enumerate(shown.rewrites[: shown.drawn])
    ]
    graphs = [drawing_data(replace(x, toggled=()), False)["graphs"][0] for x in shown.diagrams]
    return {"kind": "rewrites", "graphs": graphs, "steps": steps}


def rewrites_still(shown: Rewrites) -> Panel:
    ends = {"before": shown.diagrams[0], "after": shown.diagrams[-1]}
    graphs = {title: draw_graph(diagram.as_written) for title, diagram in ends.items()}
    pair = beside(*(stack(caption(t, max(x.width, 120), "heading"), x) for t, x in graphs.items()))
    lines = rewrites_text(shown).replace("`", "'").splitlines()[: shown.drawn + 1]
    return stack(pair, *(caption(line, max(pair.width, 700), "") for line in lines))


def _heading(shown: Rewrites) -> str:
    return (
        f"{counted(len(shown.rewrites), 'rewrite')}." if shown.rewrites else "Nothing is rewritten."
    )
