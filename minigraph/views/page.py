"""Pictures as HTML that works with no kernel and no network.

The HTML holds a still picture, which is all that an untrusted notebook shows, and a script that
swaps it for the live one. Every output carries the viewer, so viewer and data travel compressed.
"""

import base64
import gzip
import json
from collections.abc import Sequence
from typing import Any

from minigraph.views.assets import page_style, script
from minigraph.views.markup import escape, tag


def embed(
    pictures: Sequence[dict[str, Any]],
    still_svg: str,
    description: str,
    *,
    links: str = "",
    one_at_a_time: bool = False,
) -> str:
    """The pictures side by side, or one at a time, under any HTML in `links`.

    In `links`, an element with `data-step="12"` sends a stepper to that step when clicked, and
    one with `data-picture="2"` chooses which picture is meant (the first, without it).
    """
    parcel = {
        "script": script("output.js"),
        "style": page_style(),
        "pictures": pictures,
        "oneAtATime": one_at_a_time,
    }
    packed = gzip.compress(json.dumps(parcel, separators=(",", ":")).encode(), 6, mtime=0)
    source = f"data:image/svg+xml;base64,{_base64(still_svg.encode())}"
    image = f'<img src="{source}" alt="{escape(description)}" style="max-width:100%">'
    hint = tag("p", tag("small", "A still picture. Run the cell to get the controls."))
    return tag(
        "div",
        links,
        tag("div", image, hint, class_="mg-still"),
        tag("script", script("unpack.js"), data_parcel=_base64(packed)),
        class_="mg-output",
    )


def standalone_page(body: str, title: str) -> str:
    head = (
        '<meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta name="color-scheme" content="light dark">'
    )
    body = tag("body", body, style="max-width:1300px;margin:1em auto;padding:0 1em")
    return "<!doctype html>" + tag(
        "html", tag("head", head, tag("title", escape(title))), body, lang="en"
    )


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
