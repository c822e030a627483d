"""A local search: move one node to another legal place, and keep the move if it does no harm."""

from random import Random

from minigraph import small_engine


def low_memory_plan(graph, fetches, sizes):
    order, random = small_engine.topological_order(graph, fetches), Random(0)
    inputs = {name: [source for source, _ in graph[name].inputs] for name in order}
    kept = {name for name, _ in fetches}
    owner = {}
    for name in order:
        owner[name] = owner[inputs[name][0]] if graph[name].type == "Identity" else name

    def cost(order):
        last_use = {owner[source]: name for name in order for source in inputs[name]}
        held, levels = 0, []
        for name in order:
            held += sizes[name]
            levels.append(held)
            held -= sum(sizes[x] for x in {owner[x] for x in inputs[name]} if last_use[x] == name)
        return sum(level**4 for level in levels)

    lowest = cost(order)
    for _ in range(2500):
        moved = list(order)
        name = moved.pop(random.randrange(len(moved)))
        first = max((moved.index(source) + 1 for source in inputs[name]), default=0)
        last = next((n for n, x in enumerate(moved) if name in inputs[x]), len(moved))
        moved.insert(random.randint(first, last), name)
        if (new := cost(moved)) <= lowest * 1.02:
            order, lowest = moved, new

    last_use = {source: name for name in order for source in inputs[name]}
    plan = []
    for name in order:
        plan.append(("fire", name))
        plan += [("free", x) for x in inputs[name] if last_use[x] == name and x not in kept]
    return plan
