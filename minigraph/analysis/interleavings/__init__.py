"""Finding every result that a whole program with threads can give. Start with `search.py`.

A trial is one execution of the program, with one order of its threads. A move is what one thread
does between two pauses. A place is one part of the state, such as a variable, a lock or a thread.
An op is contested if its order with another op can matter.

The search:
    search.py     visits the program's states, and asks for a trial when a move is unknown
    model.py      the states and moves that are known so far
    conflicts.py  learns which ops are contested

One trial:
    results.py    runs the program once, and keeps how it ended
    trial.py      chooses each move, and records its effect in the model
    traced.py     one thread, and the history of what it has seen
    driving.py    one `session.run`, an op at a time

Making the search smaller:
    polling.py    recognizes loops that only wait
    sections.py   recognizes critical sections that only run the graph
    shortcuts.py  simpler clocks, barriers, timers and thread pools
"""
