"""Stale gradients."""

from collections.abc import Callable
from typing import Any

from minigraph import tf
from minigraph.course.authoring import Lesson, Trial, expect, varied

lesson = Lesson("19-many-workers")

_RATE = 0.375


def _weights_after_two(build_step: Callable[[Any], Any]) -> str:
    w = tf.Variable(8.0)
    steps = [build_step(w), build_step(w)]
    trial = Trial()
    trial.run(steps)
    *others, largest = (f"{value:g}" for value in sorted(trial.run(w)))
    return f"{', '.join(others)} or {largest}" if others else f"only {largest}"


@lesson.prediction(
    "Which values can `w` have after one run of both steps?",
    choices={
        "only 0.5": "That would be true if the second step always waited for the first. "
        "Which edge makes it wait?",
        "0.5 or 2": "That would be true if one update could overwrite the other. "
        "Each update subtracts from whatever `w` holds, so both always count.",
        "-4 or 0.5": "Both gradients can be computed at 8, before either update.",
    },
    right="-4 or 0.5",
)
def weight_after_two_workers() -> str:
    optimizer = tf.train.GradientDescentOptimizer(_RATE)
    return _weights_after_two(lambda w: optimizer.minimize(tf.square(w)))


@lesson.prediction(
    "With `assign_add`, which values can `w` have after both steps?",
    choices={
        "only 0.5": "That would be true if `assign_add` also computed the gradient. "
        "The gradient is still another op, and it can fire too early.",
        "-4 or 0.5": "No update is lost, but a gradient can still be stale.",
        "-4, 0.5 or 2": "That would be true if an update could still be lost. "
        "`assign_add` reads and writes in one op, so nothing can come between.",
    },
    right="-4 or 0.5",
)
def weight_after_atomic_updates() -> str:
    return _weights_after_two(lambda w: w.assign_add(-2 * _RATE * w))


@lesson.exercise(
    starter='''
        def stale_schedule(staleness):
            """A schedule of the workers "a" and "b" whose largest staleness is `staleness`."""
            return ["a", "a", "b", "b"]
    ''',
    solution='''
        def stale_schedule(staleness):
            """A schedule of the workers "a" and "b" whose largest staleness is `staleness`."""
            return ["a"] + ["b", "b"] * staleness + ["a"]
    ''',
    wrong=[
        'def stale_schedule(staleness): return ["a", "b"] * 2 * staleness',
        'def stale_schedule(staleness): return ["a"] + ["b"] * staleness + ["a"]',
    ],
    hints=[
        "One worker can be slow. How many whole steps can the other take meanwhile?",
        'Let "a" read first and write last. Each step of "b" is two entries.',
    ],
    builds_graph=False,
)
def stale_schedule(answer: Any) -> None:
    for wanted in 1, 3, 0, 2, 8:
        schedule = answer(wanted)
        form = 'Return a list in which each entry is "a" or "b".'
        expect(isinstance(schedule, list | tuple) and all(x in ("a", "b") for x in schedule), form)
        writes, largest = 0, 0
        writes_at_read: dict[str, int] = {}
        for worker in schedule:
            if worker in writes_at_read:
                largest = max(largest, writes - writes_at_read.pop(worker))
                writes += 1
            else:
                writes_at_read[worker] = writes
        given = f"`stale_schedule({wanted})` gives `{list(schedule)}`"
        expect(not writes_at_read, f"{given}. A worker's last read has no write.")
        expect(writes, f"{given}, which has no step.")
        expect(largest == wanted, f"{given}, whose largest staleness is {largest}.")


@lesson.exercise(
    starter='''
        def synchronous_step(w, losses, rate):
            """An op that moves `w` once, by `rate` times the mean of the losses' gradients."""
            optimizer = tf.train.GradientDescentOptimizer(rate / len(losses))
            return tf.group([optimizer.minimize(loss) for loss in losses])
    ''',
    solution='''
        def synchronous_step(w, losses, rate):
            """An op that moves `w` once, by `rate` times the mean of the losses' gradients."""
            gradients = [tf.gradients(loss, w)[0] for loss in losses]
            return w.assign_sub(rate * tf.add_n(gradients) / len(losses)).op
    ''',
    wrong=[
        """
        def synchronous_step(w, losses, rate):
            return w.assign_sub(rate * tf.gradients(losses, w)[0])
        """,
        """
        def synchronous_step(w, losses, rate):
            gradients = [tf.gradients(loss, w)[0] for loss in losses]
            return [w.assign_sub(rate * gradient / len(losses)) for gradient in gradients]
        """,
    ],
    hints=[
        "Each `minimize` has a write of its own, which can come before another one's read.",
        "Get each gradient with `tf.gradients(loss, w)[0]`. Average them, and write once.",
    ],
)
def synchronous_step(answer: Any) -> None:
    for start, targets in varied((8.0, [1.0, 3.0]), (-2.0, [0.5, 4.0, 6.0])):
        for rate in 0.25, 0.125:
            with Trial(f"w = {start}, a rate of {rate}, and the targets {targets}") as trial:
                w = tf.Variable(start, name="w")
                step = answer(w, [tf.square(w - target) for target in targets], rate)
                expected = start
                for runs in "one run", "two runs":
                    expected -= rate * 2 * (expected - sum(targets) / len(targets))
                    trial.run(step)
                    trial.run(w, gives=expected, what=f"after {runs}, `w`")


@lesson.exercise(
    starter='''
        def bounded_steps(step, count):
            """An op that takes `count` steps, none of which has a staleness above 1."""
            return tf.group([step() for _ in range(count)])
    ''',
    solution='''
        def bounded_steps(step, count):
            """An op that takes `count` steps, none of which has a staleness above 1."""
            pair = []
            while count:
                size = min(count, 2)
                with tf.control_dependencies(pair):
                    pair = [step() for _ in range(size)]
                count -= size
            return tf.group(pair)
    ''',
    wrong=[
        """
        def bounded_steps(step, count):
            steps = []
            for _ in range(count):
                with tf.control_dependencies(steps[-2:-1]):
                    steps.append(step())
            return tf.group(steps)
        """,
        """
        def bounded_steps(step, count):
            steps = []
            for _ in range(count):
                with tf.control_dependencies(steps):
                    steps.append(step())
            return tf.group(steps)
        """,
    ],
    hints=[
        "Two workers are not enough to bound it: in exercise 1, one of them ran far ahead.",
        "Build the steps in pairs. Let each pair wait for both steps of the pair before it.",
    ],
    seconds=30,
)
def bounded_steps(answer: Any) -> None:
    for count in 3, 2, 4, 5:
        with Trial(f"{count} steps") as trial:
            step, writes, staleness = _measured_steps(count)
            trial.run(answer(step, count))
            trial.run(writes, gives=count, what="the number of steps taken")
            largest = [max(values) for values in trial.run(staleness)]
            trial.expect(
                lambda results: max(results[-1]) <= 1,
                "A step has a staleness above 1. The last result lists the staleness of each.",
            )
            expect(1 in largest, "No two steps can overlap. Let two run at the same time.")


def _measured_steps(count: int) -> tuple[Callable[[], Any], Any, Any]:
    """Return a function that builds a step, the count of writes, and each step's staleness."""
    writes = tf.Variable(0, name="writes")
    staleness = tf.Variable([0] * count, name="staleness")
    numbers = iter(range(count))

    def step() -> Any:
        number = next(numbers, None)
        expect(number is not None, f"Call `step` just {count} times.")
        read = tf.add(writes, 0, name="read")
        with tf.control_dependencies([read]):
            earlier_writes = tf.count_up_to(writes, count, name="write")
        return tf.scatter_update(staleness, number, earlier_writes - read).op

    return step, writes, staleness
