import pytest

from minigraph.graph.defaults import fresh_defaults


@pytest.fixture(autouse=True)
def fresh_graph():
    with fresh_defaults():
        yield
