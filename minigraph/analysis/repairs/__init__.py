"""Repairs: each is an edit of the user's source, and the same edit of the graph to check it on."""
