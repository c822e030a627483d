"""Turns graphs and runs into pictures, in three stages.

    presenters/    decide what to show and how to word it. They read the engine and `analysis`
    view_models/   hold the result as plain data: names, numbers and text
    views/         draw that data as SVG, HTML or text. They never import the engine

For example, `presenters/run/trace.py` turns a recording into the `Trace` of `view_models/trace.py`.
`views/stepper.py` draws the trace, and `views/web/viewer/stepper.js` plays it in the browser.

To change a picture's content or words, start in `presenters`. To change its look, start in `views`.
To change what a click or a key does, start in `views/web`. Each folder's `__init__.py` lists its
files.
"""
