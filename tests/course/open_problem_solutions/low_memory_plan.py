"""A beam search over the sets of nodes that have fired."""

from minigraph import small_engine

WIDTH = 60


def low_memory_plan(graph, fetches, sizes):
    names = small_engine.topological_order(graph, fetches)
    inputs = {name: {source for source, _ in graph[name].inputs} for name in names}
    users = {name: {x for x in names if name in inputs[x]} for name in names}
    kept = {name for name, _ in fetches}

    def owner(name):
        return owner(*inputs[name]) if graph[name].type == "Identity" else name

    def bytes_of(held):
        return sum(sizes[buffer] for buffer in set(map(owner, held)))

    beam = [(0, 0, [], frozenset(), frozenset())]
    for _ in names:
        best = {}
        for peak, _, plan, fired, held in beam:
            for name in names:
                if name not in fired and inputs[name] <= fired:
                    done, most = fired | {name}, held | {name}
                    freed = sorted(x for x in inputs[name] - kept if users[x] <= done)
                    left = most.difference(freed)
                    steps = [*plan, ("fire", name), *(("free", x) for x in freed)]
                    entry = max(peak, bytes_of(most)), bytes_of(left), steps, done, left
                    best[done] = min(best.get(done, entry), entry)
        beam = sorted(best.values())[:WIDTH]
    return beam[0][2]
