"""Choosing the order of a program's threads, and observing how they synchronize.

To choose the order (start with `scheduler.py`):
    scheduler.py       runs real threads one at a time
    primitives.py      makes locks, events, queues and threads pause for the scheduler
    seeded.py          a scheduler that chooses at random, from a seed

To observe threads that run freely:
    happens_before.py  finds which runs of different threads are ordered

Support:
    patching.py        replaces parts of the standard library for a while
    frames.py          reads a thread's Python stack
    reach.py           finds locks that were made before the replacements were applied
"""
