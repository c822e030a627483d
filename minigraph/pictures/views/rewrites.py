"""Draws a graph before and after all the rewrites together, and before and after each one."""

from dataclasses import replace
from typing import Any

from minigraph.pictures.view_models.rewrites import Rewrites
from minigraph.pictures.view_models.words import counted
from minigraph.pictures.views.cards import prose
from minigraph.pictures.views.drawing import drawing_data
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.panels.graph_picture import draw_graph
from minigraph.pictures.views.still import beside, caption, stack


def rewrites_text(shown: Rewrites) -> str:
    lines = [f"  {n}. {x.rule}: {x.sentence}" for n, x in enumerate(shown.rewrites, 1)]
    return "\n".join([_heading(shown), *lines])


def rewrites_data(shown: Rewrites) -> dict[str, Any]:
    """Return the data that web/viewer/rewrites.js shows."""
    drawn, overview = shown.rewrites[: shown.drawn], _heading(shown)
    if drawn:
        overview += " Step through them with the arrows."
    if len(drawn) < len(shown.rewrites):
        overview += f" The first {len(drawn)} are drawn."

    def step(before: int, after: int, rule: str, ops: list[str], sentence: str) -> dict[str, Any]:
        return {"before": before, "after": after, "rule": rule, "ops": ops, "sentence": sentence}

    all_ops = [rewrite.op for rewrite in shown.rewrites]
    steps = [step(0, len(shown.diagrams) - 1, "", all_ops, prose(overview))]
    steps += [step(n, n + 1, x.rule, [x.op], prose(x.sentence)) for n, x in enumerate(drawn)]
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
