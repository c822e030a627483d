"""Every result of a whole program with threads. `search.py` is the place to start."""
