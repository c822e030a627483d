"""The graph engine: values, ops, graphs, the optimizer and the runtime."""
