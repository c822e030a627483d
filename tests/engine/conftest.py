import time

import pytest

from minigraph.engine.runtime import deadlock, session
from minigraph.tf.train import _coordinator


@pytest.fixture
def be_slow(monkeypatch):
    """A function that stays busy until a waiting thread has had every chance to give up on it."""
    looks, nobody_can_help = [], deadlock.nobody_can_help

    def look():
        looks.append(nobody_can_help())
        return looks[-1]

    def stay_busy():
        # It polls, because a thread that waits on an event counts as unable to help.
        while len(looks) <= session.LOOKS_BEFORE_DEADLOCK and not looks_say_stuck():
            time.sleep(0.001)

    def looks_say_stuck():
        return sum(looks) >= session.LOOKS_BEFORE_DEADLOCK

    monkeypatch.setattr(deadlock, "nobody_can_help", look)
    monkeypatch.setattr(_coordinator, "nobody_can_help", look)
    return stay_busy
