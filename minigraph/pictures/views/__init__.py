"""Draws view models as SVG, HTML and text. Nothing here imports the engine.

Whole pictures   drawing, stepper, rewrites, plot, spread_picture, plain_text
Their parts      panels/ (the graph, the memory, the lanes and the legend)
Cards            cards, reports, question, cover, grade_pages, progress
Building blocks  markup (tags), panel (SVG with a size), still (joins panels), film (changes)
In a notebook    page (HTML that needs no kernel), widgets, fallback, assets
In the browser   web/ (the CSS, and the JavaScript that plays a film)
"""
