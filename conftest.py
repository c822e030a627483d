"""nbval compares what the notebooks print, and the plain-text form of what they draw."""


def pytest_collectstart(collector):
    # Layout differs between builds of Graphviz.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("image/svg+xml", "text/html")
