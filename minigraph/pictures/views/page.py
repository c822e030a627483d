"""Writes pictures as HTML that works with no kernel and no network.

The HTML holds a still picture, which is all that an untrusted notebook shows, and a script that
replaces it with the live one. Every output includes the viewer, so the viewer and data are
compressed.
"""

import base64
import gzip
import json
from collections.abc import Sequence
from typing import Any

from minigraph.pictures.views.assets import page_style, unpacking_script, viewer_script
from minigraph.pictures.views.markup import escape, tag

_DARK_THEME = "@media (prefers-color-scheme:dark){svg{--mg-ink:#eee;--mg-paper:#111}}"


def embed(pictures: Sequence[dict[str, Any]], still_svg: str, description: str) -> str:
    """Return the HTML of one picture, or of two side by side."""
    hint = tag("p", tag("small", "A still picture. Run the cell to get the controls."))
    return _output("", image(still_svg, description) + hint, pictures, one_at_a_time=False)


def embed_behind_links(links: str, pictures: Sequence[dict[str, Any]]) -> str:
    """Return the HTML `links`, with room below it to open one picture at a time.

    A click on an element with `data-step="12"` opens a stepper at that step. `data-picture="2"`
    chooses the picture to open. The default is the first.
    """
    # To save space, a picture whose graphs are in an earlier picture stores that picture's number.
    graphs, shared = [picture["graphs"] for picture in pictures], []
    for number, picture in enumerate(pictures):
        first = graphs.index(picture["graphs"])
        shared.append(picture if first == number else picture | {"graphs": first})
    return _output(links, tag("small", "Run the cell to step."), shared, one_at_a_time=True)


def image(svg: str, description: str) -> str:
    """Return an `img` of the SVG. It follows a dark theme, but cannot use the page's colours."""
    themed = svg.replace("<style>", f"<style>{_DARK_THEME}", 1)
    source = f"data:image/svg+xml;base64,{_base64(themed.encode())}"
    return f'<img src="{source}" alt="{escape(description)}" style="max-width:100%">'


def _output(links: str, still: str, pictures: Sequence[dict[str, Any]], one_at_a_time: bool) -> str:
    parcel = {
        "script": viewer_script(),
        "style": page_style(),
        "pictures": pictures,
        "oneAtATime": one_at_a_time,
    }
    packed = gzip.compress(json.dumps(parcel, separators=(",", ":")).encode(), 6, mtime=0)
    return tag(
        "div",
        links,
        tag("div", still, class_="mg-still"),
        tag("script", unpacking_script()),
        class_="mg-output",
        data_parcel=_base64(packed),  # not on the script, which VS Code rebuilds without it
    )


def standalone_page(body: str, title: str) -> str:
    head = (
        '<meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta name="color-scheme" content="light dark">'
    )
    body = tag(
        "body",
        body,
        class_="mg-page",
        style="max-width:1500px;margin:8px auto;padding:0 8px;--mg-room:calc(100dvh - 16px)",
    )
    return "<!doctype html>" + tag(
        "html", tag("head", head, tag("title", escape(title))), body, lang="en"
    )


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
