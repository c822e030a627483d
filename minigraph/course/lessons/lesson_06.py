"""An op that allocates a buffer makes a copy."""

from collections.abc import Callable
from random import Random
from typing import Any

from minigraph import tf
from minigraph.course.authoring import Lesson, Trial, expect, varied
from minigraph.course.inputs import like
from minigraph.course.random_runs import Scenario, compare_runs, solution_of

lesson = Lesson("06-adding-zero")


def _pops(
    on_the_way_in: Callable[[Any], Any] = tf.identity,
    on_the_way_out: Callable[[Any], Any] = tf.identity,
    *,
    use_resource: bool = False,
) -> str:
    with Trial() as trial:
        queue, counter = tf.FIFOQueue(3, tf.float32), tf.Variable(1.0, use_resource=use_resource)
        push = queue.enqueue(on_the_way_in(counter.assign_add(1)))
        pop = on_the_way_out(queue.dequeue())
        for _ in range(3):
            trial.run(push)
        return ", ".join(f"{count:g}" for _ in range(3) for count in trial.run(pop))


@lesson.prediction(
    "Only one of these, used as `wrap`, makes the pops 2, 3 and 4. Which?",
    choices={
        "`tf.reshape(count, [])`": "That would be true if a reshape moved numbers. "
        "It only reads the same buffer with another shape.",
        "`tf.cast(count, tf.float32)`": "That would be true if a cast always converted. "
        "The count is a `float32` already, so there is nothing to do.",
        "`tf.reduce_sum(count)`": "That would be true if there were two numbers to add. "
        "The sum of a single number is passed on without a copy.",
        "`tf.abs(count)`": "It computes each number, and so needs a buffer to put it in, "
        "even if no sign changes.",
    },
    right="`tf.abs(count)`",
)
def which_wrapper_copies() -> str:
    wrappers: dict[str, Callable[[Any], Any]] = {
        "`tf.reshape(count, [])`": lambda count: tf.reshape(count, []),
        "`tf.cast(count, tf.float32)`": lambda count: tf.cast(count, tf.float32),
        "`tf.reduce_sum(count)`": tf.reduce_sum,
        "`tf.abs(count)`": tf.abs,
    }
    return " and ".join(name for name, wrap in wrappers.items() if _pops(wrap) == "2, 3, 4")


@lesson.prediction(
    "The `+ 0` now comes after the dequeue. What do the three pops give?",
    choices={
        "2, 3, 4": "That would be true if the 2 and the 3 were still somewhere to be copied. "
        "They were overwritten before the first pop.",
        "2, 2, 2": "That would be true if the copy were made once, at the first push. "
        "But the addition fires in the runs that need it, which are the pops.",
        "4, 4, 4": "Each pop makes a copy, but only after the last write.",
    },
    right="4, 4, 4",
)
def copy_after_the_pop() -> str:
    return _pops(on_the_way_out=lambda count: count + 0)


@lesson.prediction(
    "With `use_resource=True`, and no `+ 0` anywhere, what do the three pops give?",
    choices={
        "1, 2, 3": "That would be true if `assign_add` gave the variable's old buffer. "
        "It gives the value after the update.",
        "2, 3, 4": "Each update leaves the queued buffer unchanged, and writes to a new one.",
        "4, 4, 4": "That would be true if the items followed the variable. "
        "But they point at buffers, and the variable has a newer buffer now.",
    },
    right="2, 3, 4",
)
def resource_counter() -> str:
    return _pops(use_resource=True)


@lesson.exercise(
    starter='''
        def make_recorder(level, tape):
            """(record, play_back): queue the level as it is now, and pop the oldest."""
            record = tape.enqueue(tf.reshape(level, []))
            play_back = tape.dequeue() * 1
            return record, play_back
    ''',
    solution='''
        def make_recorder(level, tape):
            """(record, play_back): queue the level as it is now, and pop the oldest."""
            record = tape.enqueue(tf.raw_ops.DeepCopy(x=level))
            play_back = tape.dequeue()
            return record, play_back
    ''',
    wrong=[
        "def make_recorder(level, tape): return tape.enqueue(level.read_value()), tape.dequeue()",
        "def make_recorder(level, tape): return tape.enqueue(tf.abs(level)), tape.dequeue()",
    ],
    hints=[
        "Which of these ops allocates, and in which run does it fire?",
        "The copy must be made by the run that records.",
    ],
)
def make_recorder(answer: Any) -> None:
    for levels in varied([3.0, 5.0, 4.0], [-1.5, 0.0]):
        with Trial(f"a run of `record` at each of the levels {levels}") as trial:
            level = tf.Variable(0.0, name="level")
            pair = answer(level, tf.FIFOQueue(3, tf.float32, name="tape"))
            expect(isinstance(pair, tuple | list) and len(pair) == 2, "Return `record, play_back`.")
            record, play_back = pair
            new_level = tf.placeholder(tf.float32, [], name="new_level")
            change = level.assign(new_level, name="change")
            for height in levels:
                trial.run(change, {new_level: height})
                trial.run(record)
            for number, height in enumerate(levels, 1):
                trial.run(play_back, gives=height, what=f"value number {number} played back")

    def scenario(build: Any, random: Random) -> Scenario:
        level = tf.Variable(0.0, name="level")
        record, play_back = build(level, tf.FIFOQueue(3, tf.float32, name="tape"))
        return Scenario(
            "`level` starting at 0.0",
            results={"`play_back`": play_back},
            effects={"`record`": record},
            vary={level: 0.0},
        )

    compare_runs(answer, solution_of(make_recorder), scenario)


@lesson.exercise(
    starter='''
        def safe_counter(start):
            """A variable whose queued values stay as they were."""
            return tf.Variable(start + 0, name="counter")
    ''',
    solution='''
        def safe_counter(start):
            """A variable whose queued values stay as they were."""
            return tf.Variable(start, name="counter", use_resource=True)
    ''',
    wrong=[
        "def safe_counter(start): return tf.Variable(start) + 0",
        "def safe_counter(start): return tf.Variable(start, trainable=False)",
        "def safe_counter(start): return tf.Variable(1.0, use_resource=True)",
    ],
    hints=[
        "You cannot stop the queue from sharing. What else does the bug need?",
        "One kind of variable never overwrites a buffer that someone else holds.",
    ],
)
def safe_counter(answer: Any) -> None:
    for start in varied(1.0, 40.0):
        with Trial(f"start = {start}") as trial:
            counter, queue = answer(start), tf.FIFOQueue(3, tf.float32, name="queue")
            expect(isinstance(counter, tf.Variable), "Return a variable: their code updates it.")
            push, pop = queue.enqueue(counter.assign_add(1)), queue.dequeue()
            for _ in range(3):
                trial.run(push)
            for number in 1, 2, 3:
                trial.run(pop, gives=start + number, what=f"after three pushes, pop {number}")

    def scenario(build: Any, random: Random) -> Scenario:
        start = like(0.0, random)
        counter, queue = build(start), tf.FIFOQueue(3, tf.float32, name="queue")
        return Scenario(
            f"start = {start}",
            results={"their pop": queue.dequeue()},
            effects={"their push": queue.enqueue(counter.assign_add(1))},
        )

    compare_runs(answer, solution_of(safe_counter), scenario)


@lesson.exercise(
    starter='''
        def post_increment(counter):
            """The value of `counter` before the run. Each run of it then adds 1."""
            old = tf.identity(counter, name="old")
            with tf.control_dependencies([old]):
                bump = counter.assign_add(1)
            with tf.control_dependencies([bump]):
                return tf.identity(old)
    ''',
    solution='''
        def post_increment(counter):
            """The value of `counter` before the run. Each run of it then adds 1."""
            old = tf.add(counter, 0, name="old")
            with tf.control_dependencies([old]):
                bump = counter.assign_add(1)
            with tf.control_dependencies([bump]):
                return tf.identity(old)
    ''',
    wrong=[
        """
        def post_increment(counter):
            old = tf.identity(counter)
            with tf.control_dependencies([old]):
                bump = counter.assign_add(1)
            with tf.control_dependencies([bump]):
                return old + 0
        """,
        """
        def post_increment(counter):
            old = counter + 0
            with tf.control_dependencies([counter.assign_add(1)]):
                return tf.identity(old)
        """,
        "def post_increment(counter): return counter + 0",
    ],
    hints=[
        "`old` fires before `bump`. But which buffer does it point at?",
        "One of the two identities should allocate. Which of them fires before the write?",
    ],
)
def post_increment(answer: Any) -> None:
    for start in varied(0, 41):
        with Trial(f"the counter at {start}") as trial:
            counter = tf.Variable(start, name="counter")
            old = answer(counter)
            trial.run(old, gives=start, what="the first result")
            trial.run(old, gives=start + 1, what="the second result")
            trial.run(counter, gives=start + 2, what="after two runs, `counter`")

    def scenario(build: Any, random: Random) -> Scenario:
        counter = tf.Variable(0, name="counter")
        return Scenario(
            "the counter at 0", results={"your result": build(counter)}, vary={counter: 0}
        )

    compare_runs(answer, solution_of(post_increment), scenario)


@lesson.exercise(
    starter='''
        def swap_values(a, b):
            """An op that exchanges the values of the variables `a` and `b`."""
            return tf.group(a.assign(b), b.assign(a))
    ''',
    solution='''
        def swap_values(a, b):
            """An op that exchanges the values of the variables `a` and `b`."""
            old_a, old_b = a + 0, b + 0
            with tf.control_dependencies([old_a, old_b]):
                return tf.group(a.assign(old_b), b.assign(old_a))
    ''',
    wrong=[
        """
        def swap_values(a, b):
            old_a, old_b = tf.identity(a), tf.identity(b)
            with tf.control_dependencies([old_a, old_b]):
                return tf.group(a.assign(old_b), b.assign(old_a))
        """,
        "def swap_values(a, b): return tf.group(a.assign(b + 0), b.assign(a + 0))",
        "def swap_values(a, b): return tf.group(a.assign(2.0), b.assign(1.0))",
    ],
    hints=[
        "Whichever assignment fires first destroys a value that the other one needs.",
        "Copy both values. Then make sure that neither write can fire until both copies exist.",
    ],
)
def swap_values(answer: Any) -> None:
    for first, second in varied((1.0, 2.0), ([0.5, 7.0], [-3.0, 4.0])):
        with Trial(f"a = {first} and b = {second}") as trial:
            a, b = tf.Variable(first, name="a"), tf.Variable(second, name="b")
            swap = answer(a, b)
            trial.run(swap)
            trial.run([a, b], gives=[second, first], what="after one swap, `[a, b]`")
            trial.run(swap)
            trial.run([a, b], gives=[first, second], what="after two swaps, `[a, b]`")

    def scenario(build: Any, random: Random) -> Scenario:
        first, second = like(([0.0, 0.0], [0.0, 0.0]), random)
        a, b = tf.Variable(first, name="a"), tf.Variable(second, name="b")
        return Scenario(
            f"a = {first} and b = {second}",
            effects={"your op": build(a, b)},
            vary={a: first, b: second},
        )

    compare_runs(answer, solution_of(swap_values), scenario)
