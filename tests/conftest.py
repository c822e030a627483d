import _thread
import contextlib
import threading

import pytest

from minigraph.engine.graph.defaults import fresh_defaults


@pytest.fixture(autouse=True)
def fresh_graph():
    with fresh_defaults():
        yield


@pytest.fixture
def interrupted():
    """The block must end by the interrupt that arrives a moment after it begins."""

    @contextlib.contextmanager
    def block():
        ended = threading.Event()

        def interrupt():
            # Python drops an interrupt that arrives in a callback of the garbage collector.
            wait = 0.2
            while not ended.wait(wait):
                _thread.interrupt_main()
                wait = 10

        interrupter = threading.Thread(target=interrupt)
        with pytest.raises(KeyboardInterrupt):
            interrupter.start()
            try:
                yield
            finally:
                ended.set()
        interrupter.join()

    return block
