"""Training is one more write."""

from random import Random
from typing import Any

from minigraph import tf
from minigraph.course.authoring import Lesson, Trial, varied
from minigraph.course.inputs import like
from minigraph.course.random_runs import Scenario, compare_runs, solution_of

lesson = Lesson("11-gradients-are-more-graph")


def _tiny_training() -> tuple[Any, Any, Any]:
    w = tf.Variable(1.0)
    loss = tf.square(w * 2 - 6)
    return w, loss, tf.train.GradientDescentOptimizer(1 / 16).minimize(loss)


def _possible(tensor: Any, *beside: Any) -> str:
    """Return every value that the tensor can have in one run, as in "1 or 2"."""
    values = {float(value) for value, *_ in Trial().run([tensor, *beside])}
    return " or ".join(f"{value:g}" for value in sorted(values))


@lesson.prediction(
    "By the chain rule, the gradient at `w = 1` is -16. What is `gradient` now?",
    choices={
        "a number": "That would be true if `tf.gradients` ran the graph. "
        "But it has no session, and without one `w` has no value.",
        "a tensor": "`tf.gradients` builds ops, and returns their output, like any `tf` function.",
        "a function": "That is what JAX's `grad` gives. "
        "Here, the gradient is more ops in the same graph.",
    },
    right="a tensor",
)
def what_gradients_returns() -> str:
    w, loss, _ = _tiny_training()
    (gradient,) = tf.gradients(loss, [w])
    return "a tensor" if isinstance(gradient, tf.Tensor) else type(gradient).__name__


@lesson.prediction(
    "What does the first run of `[loss, w, step]` give?",
    choices={
        "loss 16, w 1": "That would be true if fetches were taken in the order of the list, "
        "each as a copy. But the order means nothing, and a fetch holds a buffer.",
        "loss 16, w 2": "The loss is computed from values from before the write. "
        "The fetch of `w` shares the buffer that is written.",
        "loss 4, w 2": "That would be true if the loss were computed again after the write. "
        "But its ops have fired already.",
    },
    right="loss 16, w 2",
)
def loss_and_weight_beside_the_step() -> str:
    w, loss, step = _tiny_training()
    return f"loss {_possible(loss, w, step)}, w {_possible(w, loss, step)}"


@lesson.prediction(
    "What can `w * 10` be, when it is fetched beside the first step?",
    choices={
        "10": "That would be true if the step waited for every op that reads `w`. "
        "But it waits only for those that its gradient needs.",
        "20": "That would be true if the product shared the buffer of `w`. "
        "But it allocates its own, at the moment when it fires.",
        "10 or 20": "No edge puts the product before the write, or after it.",
    },
    right="10 or 20",
)
def forecast_beside_the_step() -> str:
    w, _, step = _tiny_training()
    return _possible(w * 10, step)


@lesson.prediction(
    "What can the first run of `later_loss` give?",
    choices={
        "4": "That would be true if the block also delayed the ops of the loss. "
        "But it affects only the identity.",
        "16": "Only the identity waits. Its input comes from the old `w`.",
        "4 or 16": "That would be true if the loss could read `w` after the write. "
        "But the write needs that same read.",
    },
    right="16",
)
def loss_that_waits_for_the_step() -> str:
    _, loss, step = _tiny_training()
    with tf.control_dependencies([step]):
        later_loss = tf.identity(loss)
    return _possible(later_loss)


@lesson.exercise(
    starter='''
        def descent_step(loss, w, rate):
            """Each run of it moves `w` against the gradient of `loss`, by `rate` times it."""
            ...
    ''',
    solution='''
        def descent_step(loss, w, rate):
            """Each run of it moves `w` against the gradient of `loss`, by `rate` times it."""
            (gradient,) = tf.gradients(loss, [w])
            return tf.assign_sub(w, rate * gradient)
    ''',
    wrong=[
        "def descent_step(loss, w, rate): return w - rate * tf.gradients(loss, [w])[0]",
        "def descent_step(loss, w, rate): return w.assign_add(rate * tf.gradients(loss, [w])[0])",
        "def descent_step(loss, w, rate): return w.assign_sub(rate * 2 * (w - 3))",
    ],
    hints=[
        "You need two things: ops for the gradient, and a write.",
        "`tf.gradients` returns a list, so take the gradient out of it.",
        "`w - x` only makes a new tensor, and so does `w -= x`. `tf.assign_sub` writes.",
    ],
)
def descent_step(answer: Any) -> None:
    for start, target, rate in varied(
        (1.0, 3.0, 0.25),
        (4.0, -2.0, 0.1),
        draw=lambda x: (*like((0.0, 0.0), x), x.randint(1, 7) / 16),
    ):
        with Trial(f"the loss (w - t)² with t = {target}, w = {start} and rate = {rate}") as trial:
            w, wanted = tf.Variable(start, name="w"), start
            step = answer(tf.square(w - target), w, rate)
            for when in "after one step", "after two steps":
                wanted -= rate * 2 * (wanted - target)
                trial.run(step)
                trial.run(w, gives=wanted, what=f"{when}, `w`")

    def scenario(build: Any, random: Random) -> Scenario:
        (start, target), rate = like((0.0, 0.0), random), random.randint(1, 7) / 16
        w = tf.Variable(start, name="w")
        return Scenario(
            f"the loss (w - t)² with t = {target}, w = {start} and rate = {rate}",
            effects={"your step": build(tf.square(w - target), w, rate)},
            vary={w: 0.0},
        )

    compare_runs(answer, solution_of(descent_step), scenario)


@lesson.exercise(
    starter="""
        def loss_after_step(loss_of, w):
            loss = loss_of(w)
            step = tf.train.GradientDescentOptimizer(0.25).minimize(loss)
            with tf.control_dependencies([step]):
                return tf.identity(loss)
    """,
    solution="""
        def loss_after_step(loss_of, w):
            step = tf.train.GradientDescentOptimizer(0.25).minimize(loss_of(w))
            with tf.control_dependencies([step]):
                return loss_of(w)
    """,
    wrong=[
        """
        def loss_after_step(loss_of, w):
            step = tf.train.GradientDescentOptimizer(0.25).minimize(loss_of(w))
            second_loss = loss_of(w)
            with tf.control_dependencies([step]):
                return tf.identity(second_loss)
        """,
        "def loss_after_step(loss_of, w): return loss_of(w) / 4",
    ],
    hints=[
        "Each op fires once. How many times must the loss be computed?",
        "Call `loss_of` a second time, in a place where all its ops wait for the step.",
    ],
)
def loss_after_step(answer: Any) -> None:
    for start in varied(1.0, 9.0):
        with Trial(f"the loss (w - 3)² and w = {start}") as trial:
            w, halfway = tf.Variable(start, name="w"), (start + 3) / 2
            loss = answer(lambda w: tf.square(w - 3), w)
            advice = "The step must run, and the op that reads `w` for this loss must wait for it."
            trial.run(loss, gives=(halfway - 3) ** 2, what="the loss", advice=advice)
            trial.run(w, gives=halfway, what="afterwards, `w`")

    def scenario(build: Any, random: Random) -> Scenario:
        start, target = like((0.0, 0.0), random)
        w = tf.Variable(start, name="w")
        return Scenario(
            f"the loss 1.5 (w - t)² with t = {target} and w = {start}",
            results={"the loss": build(lambda w: 1.5 * tf.square(w - target), w)},
            vary={w: 0.0},
        )

    compare_runs(answer, solution_of(loss_after_step), scenario)


@lesson.exercise(
    starter="""
        def distance_moved(loss, w):
            old = tf.identity(w)
            with tf.control_dependencies([old]):
                step = tf.train.GradientDescentOptimizer(0.25).minimize(loss)
            with tf.control_dependencies([step]):
                return w - old
    """,
    solution="""
        def distance_moved(loss, w):
            old = w + 0
            with tf.control_dependencies([old]):
                step = tf.train.GradientDescentOptimizer(0.25).minimize(loss)
            with tf.control_dependencies([step]):
                return w - old
    """,
    wrong=[
        """
        def distance_moved(loss, w):
            old = w + 0
            step = tf.train.GradientDescentOptimizer(0.25).minimize(loss)
            with tf.control_dependencies([step]):
                return w - old
        """,
        "def distance_moved(loss, w): return -0.25 * tf.gradients(loss, [w])[0]",
    ],
    hints=[
        "The edges are right. In the memory panel, which buffer does `old` point to?",
        "An identity shares its input's buffer. Lesson 6 has an op that allocates.",
        "Keep both blocks: the copy must be made before the step writes.",
    ],
)
def distance_moved(answer: Any) -> None:
    for start in varied(1.0, 9.0):
        with Trial(f"the loss (w - 3)² and w = {start}") as trial:
            w, halfway = tf.Variable(start, name="w"), (start + 3) / 2
            trial.run(answer(tf.square(w - 3), w), gives=halfway - start, what="the distance")
            trial.run(w, gives=halfway, what="afterwards, `w`")

    def scenario(build: Any, random: Random) -> Scenario:
        start, target = like((0.0, 0.0), random)
        w = tf.Variable(start, name="w")
        return Scenario(
            f"the loss 1.5 (w - t)² with t = {target} and w = {start}",
            results={"the distance": build(1.5 * tf.square(w - target), w)},
            vary={w: 0.0},
        )

    compare_runs(answer, solution_of(distance_moved), scenario)


@lesson.exercise(
    starter="""
        def step_both(loss, a, b):
            slope_a, slope_b = tf.gradients(loss, [a, b])
            return [tf.assign_sub(a, slope_a / 8), tf.assign_sub(b, slope_b / 8)]
    """,
    solution="""
        def step_both(loss, a, b):
            slope_a, slope_b = tf.gradients(loss, [a, b])
            with tf.control_dependencies([slope_a, slope_b]):
                return [tf.assign_sub(a, slope_a / 8), tf.assign_sub(b, slope_b / 8)]
    """,
    wrong=[
        """
        def step_both(loss, a, b):
            slope_a, slope_b = tf.gradients(loss, [a, b])
            with tf.control_dependencies([tf.assign_sub(a, slope_a / 8)]):
                return tf.assign_sub(b, slope_b / 8)
        """,
        """
        def step_both(loss, a, b):
            slope_a, slope_b = tf.gradients(loss, [a, b])
            with tf.control_dependencies([loss]):
                return [tf.assign_sub(a, slope_a / 8), tf.assign_sub(b, slope_b / 8)]
        """,
        "def step_both(loss, a, b): return [tf.assign(a, 2.0), tf.assign(b, 2.5)]",
    ],
    hints=[
        "The write to `a` waits for `slope_a`. Which other op reads `a`?",
        "No write may fire until both gradients are done.",
    ],
)
def step_both(answer: Any) -> None:
    for old_a, old_b in varied(
        (1.0, 2.0), (3.0, -1.0), draw=lambda x: (x.randint(-24, 24) / 8, x.randint(-24, 24) / 8)
    ):
        with Trial(f"the loss (a * b - 4)², a = {old_a} and b = {old_b}") as trial:
            a, b = tf.Variable(old_a, name="a"), tf.Variable(old_b, name="b")
            trial.run(answer(tf.square(a * b - 4), a, b))
            error = old_a * old_b - 4
            wanted = [old_a - 2 * error * old_b / 8, old_b - 2 * error * old_a / 8]
            trial.run([a, b], gives=wanted, what="afterwards, `[a, b]`")

    def scenario(build: Any, random: Random) -> Scenario:
        a, b = tf.Variable(1.0, name="a"), tf.Variable(0.5, name="b")
        target = random.choice([1, 2])  # with larger numbers, the steps would diverge
        return Scenario(
            f"the loss (a * b - {target})², a = 1.0 and b = 0.5",
            effects={"your step": build(tf.square(a * b - target), a, b)},
            vary=dict.fromkeys([a, b], lambda x: x.randint(-12, 12) / 8),
        )

    compare_runs(answer, solution_of(step_both), scenario)
