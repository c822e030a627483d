"""Builds the `Memory` panel, which shows an arrow from each holder to its buffer.

A buffer is the memory of an array. A holder is anything that refers to one, such as a variable or a
queue's item. A shelf is a group of holders with a title. Start with `panel`, which is the builder.

grid          a buffer as a few cells, and a part of a buffer as an index
holders       everything that holds a value during a run
run_memory    the panel for one step of a run
live_memory   the panel for `mg.memory`
"""
