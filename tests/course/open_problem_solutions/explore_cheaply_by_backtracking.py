"""Dynamic partial-order reduction with sleep sets. It stores no states."""

from minigraph import small_engine
from minigraph.small_engine import WRITES


def explore_cheaply(execution):
    graph, found = execution.graph, set()

    def conflict(one, other):
        a, b = graph[one[0]], graph[other[0]]
        return a.inputs[:1] == b.inputs[:1] and (a.type in WRITES or b.type in WRITES)

    def has_edge(earlier, later):
        return (earlier[0], 0) in graph[later[0]].sources

    def reverse_races(path, task):
        """Plan to try `task` before each step that it races with. Return what precedes it."""
        before = set()
        for place in reversed(range(len(path))):
            earlier, its_past, to_try = path[place]
            if earlier in before or not (has_edge(earlier, task) or conflict(earlier, task)):
                continue
            if not has_edge(earlier, task):
                later = {x: past for x, past, _ in path[place + 1 :] if earlier not in past}
                later[task] = set(before)
                firsts = [x for x, past in later.items() if past.isdisjoint(later)]
                if set(firsts).isdisjoint(to_try):
                    to_try.append(firsts[0])
            before |= its_past | {earlier}
        return before

    def search(execution, path, asleep):
        ready = small_engine.ready_tasks(execution)
        if not ready:
            found.add(str(small_engine.results(execution)))
        to_try = [task for task in ready if task not in asleep][:1]
        for task in to_try:
            if task not in asleep:
                step = task, reverse_races(path, task), to_try
                still = {other for other in asleep if not conflict(task, other)}
                search(small_engine.after(execution, task), [*path, step], still)
                asleep = asleep | {task}

    search(execution, [], set())
    return found
