"""Persistent sets, from what each task that has not fired may still read and write."""

from minigraph import small_engine
from minigraph.small_engine import WRITES


def explore_cheaply(execution):
    graph = execution.graph

    def conflict(one, other):
        a, b = graph[one[0]], graph[other[0]]
        return a.inputs[:1] == b.inputs[:1] and (a.type in WRITES or b.type in WRITES)

    def narrow(execution, ready):
        waiting = [
            task for task in small_engine.all_tasks(execution) if task not in execution.fired
        ]

        def closure(first):
            found = [first]
            for task in found:
                if task in ready:
                    more = [other for other in waiting if conflict(task, other)]
                else:
                    more = [(x, ()) for x, _ in graph[task[0]].sources if (x, ()) in waiting][:1]
                found += [other for other in more if other not in found]
            return [task for task in found if task in ready]

        return min(map(closure, ready), key=len)

    return small_engine.visit_states(execution, narrow)[0]
