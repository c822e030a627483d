"""Draws the parts of a picture.

The graph    dot (writes it), layout (runs Graphviz), graph_picture, graph_film (its changes)
The memory   memory_plan (places each row), memory_picture
The rest     lanes_picture, legend
"""
