"""A cache of forward values: when it is full, drop the value that is cheapest to lose."""

from minigraph import small_engine

CAPACITY = 20


def low_memory_gradients(graph, y, weights):
    forward = small_engine.topological_order(graph, [y])
    edges = small_engine.reverse_mode(graph, y)
    gradients = {name: edges[name] for name in weights}
    needed = set(small_engine.topological_order(graph, list(gradients.values())))
    steps = forward + [name for name in graph if name in needed and name not in forward]
    last_use = {source: n for n, name in enumerate(steps) for source, _ in graph[name].inputs}
    droppable = [name for name in forward if graph[name].type not in ("Variable", "Identity")]
    held, order = set(), []

    def cost_to_compute(name):
        missing, stack = set(), [name]
        while stack:
            missing.add(current := stack.pop())
            stack += [x for x, _ in graph[current].inputs if x not in held and x not in missing]
        return len(missing)

    def fire(name, pinned):
        inputs = [source for source, _ in graph[name].inputs]
        for source in inputs:
            if source not in held:
                fire(source, pinned | set(inputs))
        order.append(name)
        held.add(name)
        cached = [x for x in droppable if x in held]
        if len(cached) > CAPACITY:
            candidates = [x for x in cached[:-3] if x not in pinned and x != name]
            held.remove(min(candidates, key=cost_to_compute))

    for number, name in enumerate(steps):
        fire(name, set())
        held -= {x for x in droppable if last_use[x] <= number}
    return gradients, order
