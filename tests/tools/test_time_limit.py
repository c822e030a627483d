"""tests/course/test_checking.py has the endless answers. This has what no answer can arrange."""

import signal
import threading

import pytest

from minigraph.tools import time_limit


@pytest.mark.skipif(not hasattr(signal, "SIGALRM"), reason="needs SIGALRM")
def test_an_alarm_that_is_lost_outside_the_users_code_is_repeated(monkeypatch):
    def loses_the_first():
        try:
            threading.Event().wait()
        except time_limit.TimeUp:
            threading.Event().wait()

    monkeypatch.setattr(time_limit, "CLEANUP_SECONDS", 0.05)
    with pytest.raises(time_limit.TimeUp):
        time_limit.call_within(0.05, loses_the_first)
