"""The causes that `explain` can name. Each module looks for its own in a graph or a replay."""
