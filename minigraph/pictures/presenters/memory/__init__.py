"""Builds the `Memory` panel. Start with `panel`, which is the builder.

grid          a buffer as a few cells, and a part of a buffer as an index
holders       everything that holds a value during a run
run_memory    the panel for one step of a run
live_memory   the panel for `mg.memory`
"""
