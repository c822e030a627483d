"""Tensors can share a buffer."""

from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np

from minigraph import tf
from minigraph.course.authoring import Lesson, Trial, expect, expect_equal, varied
from minigraph.course.inputs import like
from minigraph.course.random_runs import Scenario, compare_runs, solution_of

lesson = Lesson("05-a-queue-of-references")


def _after_seven_pushes(wrap: Callable[[Any], Any] = lambda count: count) -> tuple[Trial, Any, Any]:
    queue = tf.RandomShuffleQueue(10, min_after_dequeue=1, dtypes=tf.float32)
    counter = tf.Variable(1.0)
    push = queue.enqueue(wrap(counter.assign_add(1)))
    trial = Trial()
    for _ in range(7):
        trial.run(push)
    return trial, counter, queue.dequeue()


def _in_words(counts: list[Any]) -> str:
    return f"{counts[0]:g}" if len(counts) == 1 else "any number from 2 to 8"


@lesson.prediction(
    "We run `push` seven times, and then `pop` twice. What comes out?",
    choices={
        "two different numbers from 2 to 8": "That would be true if the queue kept a copy of each "
        "number. Nearly everyone expects it to.",
        "2 and 3": "That would be true if the queue kept copies, and gave the oldest first. "
        "This one picks at random, and it keeps no copies.",
        "2 and 2": "That would be true if each run began again from the initial value. "
        "But a variable keeps its value from one run to the next.",
        "8 and 8": "Every item shows the latest count. The stepper will show you why.",
    },
    right="8 and 8",
)
def two_pops() -> str:
    trial, _, pop = _after_seven_pushes()
    return " and ".join(_in_words(trial.run(pop)) for _ in range(2))


@lesson.prediction(
    "Seven pushes, then the counter's initializer, then one `pop`. What comes out?",
    choices={
        "8": "That would be true if the initializer gave the counter a new buffer. "
        "But the counter has one of the right size, so this is one more write in place.",
        "1": "The initializer writes into the buffer that all seven items point at.",
        "nothing: the queue is empty": "That would be true if an initializer restarted the "
        "session. But it is only an assignment to one variable.",
    },
    right="1",
)
def pop_after_a_restart() -> str:
    trial, counter, pop = _after_seven_pushes()
    trial.run(counter.initializer)
    return _in_words(trial.run(pop))


@lesson.prediction(
    "With `wrap = tf.identity`, the queue is given a plain `float32`. What does the pop give?",
    choices={
        "any number from 2 to 8": "That would be true if the dtype were the cause, or if "
        "`tf.identity` copied. It passes on the same buffer that it was given.",
        "2": "That would be true if `tf.identity` remembered its first value. "
        "But it fires again in every run.",
        "8": "The tensor is new and its dtype is plain, but the buffer is still the counter's.",
    },
    right="8",
)
def pop_through_identity() -> str:
    trial, _, pop = _after_seven_pushes(tf.identity)
    return _in_words(trial.run(pop))


@lesson.exercise(
    starter='''
        def walk_and_log(position, stride, trail):
            """An op that moves `position` by `stride`, and puts the new position in `trail`."""
            moved = position.assign_add(stride)
            return trail.enqueue(tf.identity(moved))
    ''',
    solution='''
        def walk_and_log(position, stride, trail):
            """An op that moves `position` by `stride`, and puts the new position in `trail`."""
            moved = position.assign_add(stride)
            return trail.enqueue(moved + 0)
    ''',
    wrong=[
        """
        def walk_and_log(position, stride, trail):
            return trail.enqueue(position.assign_add(stride)[:])
        """,
        """
        def walk_and_log(position, stride, trail):
            return trail.enqueue(position + stride)
        """,
        """
        def walk_and_log(position, stride, trail):
            return tf.group(position.assign_add(stride), trail.enqueue(position + 0))
        """,
    ],
    hints=[
        "After three pushes, how many buffers do the items in `trail` point at?",
        "Put an op that makes a new buffer between `moved` and the queue.",
    ],
)
def walk_and_log(answer: Any) -> None:
    for start, stride in varied(([0.0, 0.0], [1.0, 2.0]), ([5.0, 1.0, -1.0], [-2.0, 0.5, 3.0])):
        with Trial(f"a start at {start} and the stride {stride}") as trial:
            position = tf.Variable(start, name="position")
            trail = tf.FIFOQueue(4, tf.float32, name="trail")
            walk, pop = answer(position, tf.constant(stride), trail), trail.dequeue()
            stops = [np.add(start, np.multiply(stride, moves)) for moves in (1, 2, 3)]
            for _ in stops:
                trial.run(walk)
            for number, stop in enumerate(stops, 1):
                trial.run(pop, gives=stop, what=f"after three moves, item {number} of the trail")
            trial.run(position, gives=stops[-1], what="after three moves, `position`")

    def scenario(build: Any, random: Random) -> Scenario:
        start, stride = like(([0.0, 0.0], [0.0, 0.0]), random)
        position = tf.Variable(start, name="position")
        trail = tf.FIFOQueue(4, tf.float32, name="trail")
        return Scenario(
            f"a start at {start} and the stride {stride}",
            results={"`trail.dequeue()`": trail.dequeue()},
            effects={"your op": build(position, tf.constant(stride), trail)},
            vary={position: start},
        )

    compare_runs(answer, solution_of(walk_and_log), scenario)


@lesson.exercise(
    starter='''
        def place_order(price, orders):
            """An op that queues a pair: the price at the push, and the price at the pop."""
            ...
    ''',
    solution='''
        def place_order(price, orders):
            """An op that queues a pair: the price at the push, and the price at the pop."""
            return orders.enqueue([tf.raw_ops.DeepCopy(x=price), price])
    ''',
    wrong=[
        "def place_order(price, orders): return orders.enqueue([tf.identity(price), price])",
        "def place_order(price, orders): return orders.enqueue([price + 0, price + 0])",
        "def place_order(price, orders): return orders.enqueue([10.0, price])",
    ],
    hints=[
        "Draw the arrows that you want. Which half should point at the variable's buffer?",
        "One half must share the buffer, as in the puzzle. The other must be a copy.",
    ],
)
def place_order(answer: Any) -> None:
    for first, second, last in varied((10.0, 12.0, 15.0), (7.5, 3.0, 4.0)):
        story = f"orders at the prices {first} and {second}, popped when the price is {last}"
        with Trial(story) as trial:
            price = tf.Variable(first, name="price")
            orders = tf.FIFOQueue(4, [tf.float32, tf.float32], name="orders")
            order, pop = answer(price, orders), orders.dequeue()
            for next_price in second, last:
                trial.run(order)
                trial.run(price.assign(next_price))
            trial.run(pop, gives=[first, last], what="the first order")
            trial.run(pop, gives=[second, last], what="the second order")

    def scenario(build: Any, random: Random) -> Scenario:
        price = tf.Variable(10.0, name="price")
        orders = tf.FIFOQueue(4, [tf.float32, tf.float32], name="orders")
        return Scenario(
            "`price` starting at 10.0",
            results={"`orders.dequeue()`": orders.dequeue()},
            effects={"your op": build(price, orders)},
            vary={price: 0.0},
        )

    compare_runs(answer, solution_of(place_order), scenario)


@lesson.exercise(
    starter='''
        def best_weights(weights, train, steps):
            """Train `steps` times, and return the weights that had the lowest loss."""
            best, lowest = None, np.inf
            for _ in range(steps):
                loss = train(weights)
                if loss < lowest:
                    best, lowest = weights.copy(), loss
            return best
    ''',
    solution='''
        def best_weights(weights, train, steps):
            """Train `steps` times, and return the weights that had the lowest loss."""
            best, lowest = None, np.inf
            for _ in range(steps):
                loss = train(weights)
                if loss < lowest:
                    best, lowest = {name: array.copy() for name, array in weights.items()}, loss
            return best
    ''',
    wrong=[
        """
        def best_weights(weights, train, steps):
            kept = [(train(weights), {k: v[:] for k, v in weights.items()}) for _ in range(steps)]
            return min(kept, key=lambda pair: pair[0])[1]
        """,
        """
        def best_weights(weights, train, steps):
            train(weights)
            train(weights)
            return weights
        """,
    ],
    hints=[
        "`weights.copy()` is a new dictionary. Are the arrays in it new?",
        "Build a dictionary that holds a copy of each array.",
    ],
)
def best_weights(answer: Any) -> None:
    examples = [3.0, 1.0, 2.0, 4.0], [0.5, 0.9, 0.7], [9.0, 6.0, 7.0, 2.0, 5.0]
    for start, losses in enumerate(varied(*examples)):
        with Trial(f"steps that each add 1 to weights of {start}, and give the losses {losses}"):
            weights = {"w": np.full(2, float(start)), "b": np.full(1, float(start))}
            best = answer(weights, _training_with(losses), len(losses))
            expect(isinstance(best, dict), "Return a dictionary of arrays, like `weights`.")
            value = float(start + np.argmin(losses) + 1)
            expect_equal(best, {"w": [value, value], "b": [value]}, "the best model")


def _training_with(losses: list[float]) -> Callable[[dict[str, Any]], float]:
    remaining = list(losses)

    def train(weights: dict[str, Any]) -> float:
        expect(remaining, "Call `train` only once for each step.")
        for array in weights.values():
            array += 1
        return remaining.pop(0)

    return train


@lesson.exercise(
    starter='''
        def make_checkpoint(weights):
            """(save, saved): `saved` gives what `weights` held at the latest run of `save`."""
            saved = weights + 0
            return saved.op, saved
    ''',
    solution='''
        def make_checkpoint(weights):
            """(save, saved): `saved` gives what `weights` held at the latest run of `save`."""
            saved = tf.Variable(tf.zeros(weights.shape), name="saved")
            return saved.assign(weights), saved
    ''',
    wrong=[
        """
        def make_checkpoint(weights):
            shelf = tf.FIFOQueue(5, tf.float32)
            return shelf.enqueue(weights + 0), shelf.dequeue()
        """,
        """
        def make_checkpoint(weights):
            return tf.no_op(), tf.Variable(weights.initialized_value())
        """,
    ],
    hints=[
        "`weights + 0` is a copy, but when is it made? And is anything left of it after the run?",
        "A queue lasts between runs, but gives each item only once. What else lasts?",
        "An assignment copies numbers into the variable's own buffer. "
        "`tf.zeros(weights.shape)` can be its initial value.",
    ],
)
def make_checkpoint(answer: Any) -> None:
    for start in varied([1.0, 2.0], [0.0, -4.0, 0.5]):
        with Trial(f"weights that start at {start}, and training that adds 1 to them") as trial:
            weights = tf.Variable(start, name="weights")
            train = weights.assign_add(tf.ones(weights.shape), name="train")
            pair = answer(weights)
            expect(isinstance(pair, tuple | list) and len(pair) == 2, "Return `save, saved`.")
            save, saved = pair
            for steps in 1, 3:
                for step in train, save, train:
                    trial.run(step)
                for time in "first", "second":
                    what = f"read for the {time} time since the save, `saved`"
                    trial.run(saved, gives=np.add(start, steps), what=what)

    def scenario(build: Any, random: Random) -> Scenario:
        start = like([0.0, 0.0], random)
        weights = tf.Variable(start, name="weights")
        save, saved = build(weights)
        return Scenario(
            f"weights that start at {start}",
            results={"`saved`": saved},
            effects={"`save`": save},
            vary={weights: start},
            first="`save`",
        )

    compare_runs(answer, solution_of(make_checkpoint), scenario)
