"""The error with which a command stops."""


class Refusal(Exception):
    """The command cannot continue. The message tells the user why, and what to do."""
