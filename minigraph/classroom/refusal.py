"""How a command says no."""


class Refusal(Exception):
    """The command cannot go ahead. The message says why, to whoever typed it."""
