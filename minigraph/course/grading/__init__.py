"""`minigraph grade`: folders of notebooks in, a spreadsheet out."""


class Refusal(Exception):
    """Grading cannot go ahead. The message says why, to the instructor."""
