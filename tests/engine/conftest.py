import _thread
import contextlib
import threading

import pytest

from minigraph.graph.defaults import fresh_defaults


@pytest.fixture(autouse=True)
def fresh_graph():
    with fresh_defaults():
        yield


@pytest.fixture
def interrupted():
    """The block must end by the interrupt that arrives a moment after it begins."""

    @contextlib.contextmanager
    def block():
        timer = threading.Timer(0.2, _thread.interrupt_main)
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            yield
        timer.join()

    return block
