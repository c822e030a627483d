"""A rewrite can keep every value and still remove a copy."""

from collections.abc import Callable
from typing import Any

from minigraph import tf
from minigraph.course.authoring import Lesson, Trial, expect, varied
from minigraph.engine.graph.traversal import ancestors
from minigraph.tools.optimization import optimize

lesson = Lesson("13-the-optimizer")


def _count(op_type: str, fetch: Any) -> int:
    return [op.type for op in ancestors([fetch])].count(op_type)


@lesson.prediction(
    "`total` needs three multiplications as written. How many does the optimizer leave?",
    choices={
        "3": "That would be true if it ran what you wrote. But one product is of constants, "
        "and the other two are the same.",
        "2": "That would be true if it only computed `60 * 60` beforehand. "
        "It also notices that `worked` and `billed` are the same.",
        "1": "One is computed before the run, and the other two become one.",
        "0": "That would be true if `hours` were a constant. A variable can change between runs.",
    },
    right="1",
)
def products_left() -> int:
    hours, per_hour = tf.Variable(3.0), tf.constant(60.0) * 60
    return _count("Mul", optimize(tf.maximum(hours * per_hour, hours * per_hour)).fetches)


@lesson.prediction(
    "As written, it remembers 5, 10 and 15. What does it remember once it is optimized?",
    choices={
        "5, 10, 15": "That would be true if a rewrite that keeps every number kept every result. "
        "But what was the addition there for?",
        "15, 15, 15": "With the addition gone, each item points at the score's own buffer.",
        "0, 0, 0": "That would be true if the score were folded like a constant. "
        "The optimizer never treats a variable's value as known.",
    },
    right="15, 15, 15",
)
def history_when_optimized() -> str:
    with Trial(optimize=True) as trial:
        score, history = tf.Variable(0), tf.FIFOQueue(3, tf.int32)
        gain, remember, recall = score.assign_add(5), history.enqueue(score + 0), history.dequeue()
        for step in [gain, remember] * 3:
            trial.run(step)
        return ", ".join(str(value) for _ in range(3) for value in trial.run(recall))


@lesson.prediction(
    "As written, `added` is 70. What can it be after `cancel_negations`?",
    choices={
        "70": "That would be true if the edges were all that mattered. "
        "But `before` is now the variable's own buffer.",
        "0": "The subtraction waits for the refill, and then reads the refilled buffer.",
        "0 or 70": "That would be true if the pass lost an edge. The subtraction still waits.",
    },
    right="0",
)
def added_without_negations() -> str:
    level = tf.Variable(30)
    before = tf.negative(-level)
    with tf.control_dependencies([before]):
        refill = level.assign(100)
    with tf.control_dependencies([refill]):
        added = 100 - before
    return " or ".join(map(str, Trial().run(optimize(added, ["involution"]).fetches)))


@lesson.exercise(
    starter='''
        def lasting_copy(x):
            """The value of `x`, on a buffer of its own, whatever the optimizer does."""
            return x * 2 / 2
    ''',
    solution='''
        def lasting_copy(x):
            """The value of `x`, on a buffer of its own, whatever the optimizer does."""
            return tf.raw_ops.DeepCopy(x=x)
    ''',
    wrong=[
        "def lasting_copy(x): return x + tf.zeros_like(x)",
        "def lasting_copy(x): return tf.abs(x)",
        "def lasting_copy(x): return x + 1 - 1",
        "def lasting_copy(x): return tf.stack([x, x])[0]",
        "def lasting_copy(x): return x.initial_value",
    ],
    hints=[
        "Give the starter's result to `mg.optimize`, and see how the two constants are combined.",
        "An optimizer may remove any algebraic identity. Lesson 6 has an op that is made to copy.",
    ],
)
def lasting_copy(answer: Any) -> None:
    for start in varied([1.5, -2.0], [[0.0, 7.0], [-3.0, 0.25]]):
        with Trial(f"a variable that starts at {start}", optimize=True) as trial:
            x, queue = tf.Variable(start, name="x"), tf.FIFOQueue(1, tf.float32, name="queue")
            trial.run(queue.enqueue(answer(x)))
            trial.run(x.assign(tf.fill(tf.shape(x), 99.0)))
            trial.run(queue.dequeue(), gives=start, what="after a write to `x`, the queued copy")
    with Trial("a variable that was set to [4.0, -5.0] before the copy", optimize=True) as trial:
        x = tf.Variable([1.0, 2.0], name="x")
        copy = answer(x)
        trial.run(x.assign([4.0, -5.0]))
        trial.run(copy, gives=[4.0, -5.0], what="the copy")


@lesson.exercise(
    starter='''
        def square_products(op):
            """A number times itself is its square."""
            ...
    ''',
    solution='''
        def square_products(op):
            """A number times itself is its square."""
            if op.type == "Mul" and op.inputs[0] is op.inputs[1]:
                return tf.square(op.inputs[0])
            return None
    ''',
    wrong=[
        'def square_products(op): return tf.square(op.inputs[0]) if op.type == "Mul" else None',
        """
        def square_products(op):
            if len(op.inputs) == 2 and op.inputs[0] is op.inputs[1]:
                return tf.square(op.inputs[0])
        """,
        """
        def square_products(op):
            if op.type == "Mul" and op.inputs[0].op is op.inputs[1].op:
                return tf.square(op.inputs[0])
        """,
    ],
    hints=[
        "Test the op's `type`, and then compare its two `inputs` with `is`.",
        "Two different tensors can come from one op, as the halves of `tf.split` do.",
    ],
)
def square_products(answer: Any) -> None:
    with Trial("x = [3, 5], whose halves are a and b") as trial:
        x = tf.Variable([3.0, 5.0], name="x")
        a, b = tf.split(x, 2)
        programs = {
            "x * x": (x * x, [9.0, 25.0], 1),
            "(x * x) * 2 + (x + x)": ((x * x) * 2 + (x + x), [24.0, 60.0], 1),
            "a * b - b * b": (a * b - b * b, [-10.0], 1),
            "x * -x": (x * -x, [-9.0, -25.0], 0),
        }
        for text, (result, value, squares) in programs.items():
            rewritten = optimize(result, [answer]).fetches
            trial.run(rewritten, gives=value, what=f"after your pass, `{text}`")
            found = _count("Square", rewritten)
            expect(found == squares, f"`{text}` should end with {squares} Square, and has {found}.")


@lesson.exercise(
    starter='''
        def can_merge(a, b):
            """Whether op `a` can do the work of op `b` as well. Neither is a constant."""
            return a.type == b.type and a.inputs == b.inputs
    ''',
    solution='''
        def can_merge(a, b):
            """Whether op `a` can do the work of op `b` as well. Neither is a constant."""
            alike = a.type == b.type and a.inputs == b.inputs
            return alike and set(a.control_inputs) == set(b.control_inputs) and not a.stateful
    ''',
    wrong=[
        "def can_merge(a, b): return a.type == b.type and a.inputs == b.inputs and not a.stateful",
        """
        def can_merge(a, b):
            return (a.type, a.inputs, a.control_inputs) == (b.type, b.inputs, b.control_inputs)
        """,
        """
        def can_merge(a, b):
            plain = not (a.stateful or a.control_inputs or b.control_inputs)
            return plain and a.type == b.type and a.inputs == b.inputs
        """,
    ],
    hints=[
        "Two dequeues from one queue have the same type and the same input.",
        "Two reads of a variable do too, even if only one of them waits for a write.",
    ],
)
def can_merge(answer: Any) -> None:
    with Trial():
        v, queue = tf.Variable([1.0, 2.0]), tf.FIFOQueue(2, tf.float32)
        x, size = tf.convert_to_tensor(v), tf.constant([2])
        write, early = v.assign_add(x), tf.negative(x)
        with tf.control_dependencies([write]):
            late, also_late = tf.negative(x), tf.negative(x)
        pairs = {
            "two negations of one tensor": (early, tf.negative(x), True),
            "a negation and a square": (early, tf.square(x), False),
            "`x - early` and `early - x`": (x - early, early - x, False),
            "two dequeues from one queue": (queue.dequeue(), queue.dequeue(), False),
            "two runs of the same `assign_add`": (write, v.assign_add(x), False),
            "two shuffles": (tf.random_shuffle(size), tf.random_shuffle(size), False),
            "a read that waits for a write, and one that does not": (late, early, False),
            "two reads that wait for the same write": (late, also_late, True),
        }
        for words, (a, b, can) in pairs.items():
            verdict = "can be merged" if can else "must not be merged"
            expect(bool(answer(a.op, b.op)) == can, f"These {verdict}: {words}.")


# Each way to get x, and whether x is then on the variable's buffer.
_OPERANDS: dict[str, tuple[Callable[[Any], Any], bool]] = {
    "v * 2": (lambda v: v * 2, False),
    "v": (lambda v: v, True),
    "tf.identity(-v)": (lambda v: tf.identity(-v), False),
    "v.assign_add([1, 1])": (lambda v: v.assign_add([1, 1]), True),
    "tf.reshape(tf.identity(v), [2])": (lambda v: tf.reshape(tf.identity(v), [2]), True),
    "tf.reshape(tf.identity(v - 1), [2])": (lambda v: tf.reshape(tf.identity(v - 1), [2]), False),
    "tf.identity(v.assign([3, 4]))": (lambda v: tf.identity(v.assign([3, 4])), True),
}


@lesson.exercise(
    starter='''
        def drop_zero(op):
            """Adding zero changes nothing."""
            if op.type == "AddV2" and tf.get_static_value(op.inputs[1]) == 0:
                return op.inputs[0]
            return None
    ''',
    solution='''
        def drop_zero(op):
            """Adding zero changes nothing, if the operand has a buffer of its own."""
            if op.type == "AddV2" and tf.get_static_value(op.inputs[1]) == 0:
                source = op.inputs[0].op
                while source.type in ("Identity", "Reshape"):
                    source = source.inputs[0].op
                if not source.stateful:
                    return op.inputs[0]
            return None
    ''',
    wrong=[
        """
        def drop_zero(op):
            if op.type == "AddV2" and op.inputs[0].op.type in ("Mul", "Sub", "Neg"):
                return op.inputs[0]
        """,
        """
        def drop_zero(op):
            if op.type == "AddV2" and tf.get_static_value(op.inputs[1]) == 0:
                return None if op.inputs[0].op.stateful else op.inputs[0]
        """,
    ],
    hints=[
        "Which ops pass on their input's buffer? Walk back through those, by `inputs[0].op`.",
        "Where the walk ends, ask whether the op is `stateful`.",
    ],
)
def drop_zero(answer: Any) -> None:
    for text, (operand, is_shared) in _OPERANDS.items():
        for amount in 0, 5:
            with Trial(
                f"v = [1, 2], and `queue.enqueue({text} + {amount})`", optimize=False
            ) as trial:
                v, queue = tf.Variable([1, 2], name="v"), tf.FIFOQueue(1, tf.int32, name="queue")
                x = operand(v)
                (value,) = Trial().run(x + amount)
                push = optimize(queue.enqueue(x + amount), [answer]).fetches
                trial.run(push)
                trial.run(v.assign([70, 80]))
                trial.run(queue.dequeue(), gives=value, what="after a write to `v`, the item")
                is_kept = _count("AddV2", push) > 0
                expect(is_shared or amount or not is_kept, "This addition could safely be removed.")
