"""Repairs: edits of the user's source that fix a finding and leave the rest of the program alone.

Start at `search.py`. It takes proposals from `ordering`, `copying`, `placing`, `building`,
`running`, `initializing` and `merging`, tries each one, and asks `harm.py` what else it changed.
"""
