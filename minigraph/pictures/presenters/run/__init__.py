"""Turns a recording into a `Trace`. Start with `trace`, which calls most of the others.

sentences   each step's sentence
states      which ops are ready, firing, done or dead
access      the variable that a step reads or writes
lanes       each step's iteration, and the reads that came too early
opening     the step that is shown first
series      the numbers that a recording's `plot` draws
"""
