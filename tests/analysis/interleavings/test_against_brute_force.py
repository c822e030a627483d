"""The search must list exactly what a plain enumeration of a generated program's steps lists."""

import queue
import random
import threading
from functools import cache

import pytest

import minigraph as mg
from minigraph import tf

KINDS = [
    "increment",
    "copy",
    "add",
    "look",
    "locked",
    "put",
    "take",
    "post",
    "fetch",
    "set",
    "wait",
]
WEIGHTS = [4, 3, 2, 3, 3, 2, 1, 2, 1, 1, 0.5]


def generate(seed):
    rng = random.Random(seed)
    lengths = rng.choice([(2, 2), (3, 2), (2, 1, 1), (2, 2, 1)])
    return [
        [(rng.choices(KINDS, WEIGHTS)[0], rng.randrange(2), rng.randrange(1, 4)) for _ in range(n)]
        for n in lengths
    ]


def as_function(threads, use_resource):
    def program():
        variables = [tf.Variable(start, use_resource=use_resource) for start in (1, 5)]
        line, mailbox = tf.FIFOQueue(9, tf.int32), queue.Queue()
        lock, event = threading.Lock(), threading.Event()
        seen = [[] for _ in threads]

        def work(actions, own):
            # The ops are built in the threads, so their names depend on the order too.
            for kind, which, number in actions:
                v, other = variables[which], variables[1 - which]
                with sess.graph.as_default():
                    if kind == "increment":
                        sess.run(v.assign(v + number))
                    elif kind == "copy":
                        sess.run(v.assign(other * 2))
                    elif kind == "add":
                        sess.run(v.assign_add(number))
                    elif kind == "look":
                        own.append(int(sess.run(v)))
                    elif kind == "locked":
                        with lock:
                            sess.run(v.assign(v * 3))
                    elif kind == "put":
                        sess.run(line.enqueue(v + 0 * number))
                    elif kind == "take":
                        own.append(int(sess.run(line.dequeue())))
                    elif kind == "post":
                        mailbox.put(number)
                    elif kind == "fetch":
                        own.append(mailbox.get())
                    elif kind == "set":
                        event.set()
                    else:
                        event.wait()

        with tf.Session() as sess:
            sess.run(tf.global_variables_initializer())
            workers = [
                threading.Thread(None, work, args=x) for x in zip(threads, seen, strict=True)
            ]
            for worker in workers:
                worker.start()
            for worker in workers:
                worker.join()
            return tuple(map(int, sess.run(variables))), tuple(map(tuple, seen))

    return program


def steps_of(kind, which, number):
    return {
        "increment": [("read", which), ("write", which, 1, number)],
        "copy": [("read", 1 - which), ("write", which, 2, 0)],
        "add": [("add", which, number)],
        "look": [("read", which), ("keep",)],
        "locked": [("lock", True), ("read", which), ("write", which, 3, 0), ("lock", False)],
        "put": [("read", which), ("put", 0, None)],
        "take": [("take", 0), ("keep",)],
        "post": [("put", 1, number)],
        "fetch": [("take", 1), ("keep",)],
        "set": [("set",)],
        "wait": [("wait",)],
    }[kind]


def replaced(items, place, item):
    return (*items[:place], item, *items[place + 1 :])


def brute_force(threads):
    """Return the results of every interleaving, by a model that shares no code with the engine."""
    steps = [[step for action in actions for step in steps_of(*action)] for actions in threads]

    @cache
    def results(values, lines, is_locked, is_set, workers):
        found = set()
        for number, (at, held, seen) in enumerate(workers):
            after = [values, lines, is_locked, is_set]
            match steps[number][at : at + 1]:
                case [("read", which)]:
                    held = values[which]
                case [("write", which, times, plus)]:
                    after[0] = replaced(values, which, held * times + plus)
                case [("add", which, plus)]:
                    after[0] = replaced(values, which, values[which] + plus)
                case [("keep",)]:
                    seen = (*seen, held)
                case [("lock", wanted)] if wanted != is_locked:
                    after[2] = wanted
                case [("put", which, item)]:
                    after[1] = replaced(lines, which, (*lines[which], item or held))
                case [("take", which)] if lines[which]:
                    held, after[1] = lines[which][0], replaced(lines, which, lines[which][1:])
                case [("set",)]:
                    after[3] = True
                case [("wait",)] if is_set:
                    pass
                case _:
                    continue
            found |= results(*after, replaced(workers, number, (at + 1, held, seen)))
        has_ended = all(at == len(own) for (at, _, _), own in zip(workers, steps, strict=True))
        return found or {(values, tuple(x[2] for x in workers)) if has_ended else "deadlock"}

    return results((1, 5), ((), ()), False, False, ((0, None, ()),) * len(threads))


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(x, marks=pytest.mark.slow) for x in range(12, 120))]
)
def test_the_search_lists_what_brute_force_lists(seed):
    threads = generate(seed)
    found = mg.explore(as_function(threads, use_resource=seed % 3 == 0), max_seconds=float("inf"))
    assert found.complete
    assert {"deadlock" if x.deadlock else x.value for x in found.outcomes} == brute_force(threads)
