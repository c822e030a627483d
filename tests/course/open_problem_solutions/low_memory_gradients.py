"""Checkpoints: keep the input of each segment, and compute a segment again when it is needed."""

from minigraph import small_engine

SEGMENT = 4  # layers


def low_memory_gradients(graph, y, weights):
    forward = small_engine.topological_order(graph, [y])
    edges = small_engine.reverse_mode(graph, y)
    gradients = {name: edges[name] for name in weights}
    needed = set(small_engine.topological_order(graph, list(gradients.values())))
    backward = [name for name in graph if name in needed and name not in forward]

    layer_outputs = [name for name in forward if graph[name].type == "Add"]
    held = set(layer_outputs[SEGMENT - 1 :: SEGMENT])
    held |= {name for name in forward if graph[name].type in ("Variable", "Identity")}
    order = list(forward)

    def fire(name):
        for source, _ in graph[name].inputs:
            if source not in held:
                fire(source)
        order.append(name)
        held.add(name)

    for name in backward:
        fire(name)
    return gradients, order
