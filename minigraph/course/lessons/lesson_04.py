"""A queue holds tensors."""

from random import Random
from statistics import mean
from typing import Any

from minigraph import tf
from minigraph.course.authoring import Lesson, Trial, expect, expect_equal, varied
from minigraph.course.random_runs import Scenario, compare_runs, solution_of
from minigraph.engine.values.errors import DeadlockError

lesson = Lesson("04-placeholders-and-queues")


def _program() -> tuple[Any, Any, Any]:
    slots = [tf.placeholder(tf.int32, []), tf.placeholder(tf.float32, [])]
    queue = tf.FIFOQueue(3, [slot.dtype for slot in slots])
    return slots, queue.enqueue(slots), queue.dequeue()


def _feed(slots: Any, item: Any) -> dict[Any, Any]:
    return dict(zip(slots, item, strict=True))


def _filled_session(slots: Any, push: Any) -> Any:
    session = tf.Session()
    for pair in (7, 0.5), (8, 1.5), (9, 2.5):
        session.run(push, _feed(slots, pair))
    return session


@lesson.prediction(
    "What does `session.run(push, {label: 7, weight: 0.5})` return?",
    choices={
        "[7, 0.5]": "That would be true if an enqueue passed its inputs on, as `tf.identity` does. "
        "But they go into the queue, and only a dequeue gives them back.",
        "1": "A queue can tell you its length, but that takes another op: `queue.size()`.",
        "None": "An enqueue has an effect and no output, so there is nothing to return.",
    },
    right="None",
)
def fetching_an_enqueue() -> Any:
    slots, push, _ = _program()
    return tf.Session().run(push, _feed(slots, (7, 0.5)))


@lesson.prediction(
    "After `fill(session)`, what does `session.run(pop, {label: 99, weight: 99.0})` give?",
    choices={
        "7 and 0.5": "The queue kept the numbers that were fed to the first push.",
        "9 and 2.5": "That would be true if all three items were the placeholders, and a "
        "placeholder remembered its latest feed. But a feed lasts for one run.",
        "99 and 99.0": "That would be true if the queue held the placeholders, to be filled in "
        "later. But an op is given its inputs' values when it fires.",
    },
    right="7 and 0.5",
)
def feeding_during_a_dequeue() -> str:
    slots, push, pop = _program()
    label, weight = _filled_session(slots, push).run(pop, _feed(slots, (99, 99.0)))
    return f"{label} and {weight}"


@lesson.prediction(
    "You run `next_label`, and then, in another run, `next_weight`. What do you get?",
    choices={
        "7 and 0.5": "That would be true if the other half were kept for later. "
        "But when a run ends, what it did not fetch is gone.",
        "7 and 1.5": "Each run fires the dequeue, and each dequeue takes a whole pair.",
        "8 and 1.5": "That would be true if `next_label, next_weight = pop` took the first item. "
        "But that line only names two tensors.",
    },
    right="7 and 1.5",
)
def halves_of_a_pair() -> str:
    slots, push, (label, weight) = _program()
    session = _filled_session(slots, push)
    return f"{session.run(label)} and {session.run(weight)}"


@lesson.prediction(
    "In a new session the queue is empty. What does TensorFlow do with `session.run(pop)`?",
    choices={
        "It runs `push` first": "That would be true if an edge led from `push` to `pop`. "
        "They only share a queue, so `push` is pruned.",
        "It says that the input has ended": "An empty queue is not a closed queue. "
        "Another item could still arrive.",
        "It waits": "It waits for an item, however long that takes.",
    },
    right="It waits",
)
def dequeue_from_an_empty_queue() -> str:
    _, _, pop = _program()
    try:
        tf.Session().run(pop)
    except DeadlockError:
        return "It waits"
    except tf.errors.OutOfRangeError:
        return "It says that the input has ended"
    return "It runs `push` first"


@lesson.exercise(
    starter='''
        def queue_for(slots):
            """The pair `push, pop`, for a new queue of what is fed to `slots`."""
            ...
    ''',
    solution='''
        def queue_for(slots):
            """The pair `push, pop`, for a new queue of what is fed to `slots`."""
            queue = tf.FIFOQueue(5, [slot.dtype for slot in slots])
            return queue.enqueue(slots), queue.dequeue()
    ''',
    wrong=[
        """
        def queue_for(slots):
            queue = tf.FIFOQueue(5, [tf.int32, tf.float32])
            return queue.enqueue(slots), queue.dequeue()
        """,
        """
        def queue_for(slots):
            queue = tf.FIFOQueue(3, [slot.dtype for slot in slots])
            return queue.enqueue(slots), queue.dequeue()
        """,
        "def queue_for(slots): return tf.no_op(), slots",
    ],
    hints=[
        "`tf.FIFOQueue` takes the number of items that fit, and then a list of types.",
        "Each slot knows its own type: `slot.dtype`.",
    ],
)
def queue_for(answer: Any) -> None:
    cases: list[tuple[list[Any], list[Any]]] = [
        ([tf.int32, tf.float32], [(k, k / 4) for k in range(5)]),
        ([tf.float32, tf.bool, tf.int64], varied((0.5, True, 3))),
    ]
    for dtypes, items in cases:
        with Trial(f"{len(items)} items of the types {dtypes}") as trial:
            slots = [tf.placeholder(dtype, [], name="slot") for dtype in dtypes]
            push, pop = answer(slots)
            for item in items:
                trial.run(push, _feed(slots, item))
            for count, item in enumerate(items, start=1):
                trial.run(pop, gives=item, what=f"pop number {count}")

    def scenario(build: Any, random: Random) -> Scenario:
        label = tf.placeholder(tf.int32, [], name="label")
        weight = tf.placeholder(tf.float32, [], name="weight")
        push, pop = build([label, weight])
        return Scenario(
            "the slots `label` and `weight`",
            results={"`pop`": pop},
            effects={"`push`": push},
            vary={label: 0, weight: 0.0},
            first="`push`",
        )

    compare_runs(answer, solution_of(queue_for), scenario)


@lesson.exercise(
    starter='''
        def next_bill(orders):
            """The quantity times the price. Each run of it takes one order."""
            quantity = orders.dequeue()[0]
            price = orders.dequeue()[1]
            return quantity * price
    ''',
    solution='''
        def next_bill(orders):
            """The quantity times the price. Each run of it takes one order."""
            quantity, price = orders.dequeue()
            return quantity * price
    ''',
    wrong=[
        """
        def next_bill(orders):
            quantity = orders.dequeue()[0]
            with tf.control_dependencies([quantity]):
                return quantity * orders.dequeue()[1]
        """,
        "def next_bill(orders): return orders.dequeue()[0] * 1.5",
    ],
    hints=[
        "How many dequeue ops does this build, and how many items does each take?",
        "Call `orders.dequeue()` once, and use both halves of what it gives.",
    ],
)
def next_bill(answer: Any) -> None:
    for items in varied([(2.0, 1.5), (3.0, 10.0)], [(1.0, 4.0), (5.0, 0.5), (6.0, 7.0)]):
        with Trial(f"the orders {items}") as trial:
            orders = tf.FIFOQueue(5, [tf.float32, tf.float32], name="orders")
            bill = answer(orders)
            quantities, prices = zip(*items, strict=True)
            trial.run(orders.enqueue_many([quantities, prices], name="fill"))
            for count, (quantity, price) in enumerate(items, start=1):
                trial.run(bill, gives=quantity * price, what=f"bill number {count}")

    def scenario(build: Any, random: Random) -> Scenario:
        orders = tf.FIFOQueue(5, [tf.float32, tf.float32], name="orders")
        quantity, price = (tf.placeholder(tf.float32, [], name=x) for x in ("quantity", "price"))
        return Scenario(
            "a queue that is empty at first",
            results={"the bill": build(orders), "`orders.size()`": orders.size()},
            effects={"a new order": orders.enqueue([quantity, price])},
            vary={quantity: 0.0, price: 0.0},
            first="a new order",
        )

    compare_runs(answer, solution_of(next_bill), scenario)


@lesson.exercise(
    starter='''
        def feed_all(session, queue, numbers):
            """Put the numbers in the queue, in order, and say that no more is coming."""
            for number in numbers:
                session.run(queue.enqueue(number))
    ''',
    solution='''
        def feed_all(session, queue, numbers):
            """Put the numbers in the queue, in order, and say that no more is coming."""
            slot = tf.placeholder(tf.int32, [])
            push = queue.enqueue(slot)
            for number in numbers:
                session.run(push, {slot: number})
            session.run(queue.close())
    ''',
    wrong=[
        """
        def feed_all(session, queue, numbers):
            for number in numbers:
                session.run(queue.enqueue(number))
            session.run(queue.close())
        """,
        """
        def feed_all(session, queue, numbers):
            slot = tf.placeholder(tf.int32, [])
            push = queue.enqueue(slot)
            for number in numbers:
                session.run(push, {slot: number})
            queue.close()
        """,
        "def feed_all(session, queue, numbers): session.run(queue.close())",
    ],
    hints=[
        "Build one enqueue before the loop. What can stand for a number that is not known yet?",
        "`queue.close()` only builds an op. Something has to run it.",
    ],
)
def feed_all(answer: Any) -> None:
    sizes = []
    for numbers in varied([4, 1], [3, 1, 4, 1, 5, 9]):
        with Trial(f"the numbers {numbers}"), tf.Session() as session:
            queue = tf.FIFOQueue(10, tf.int32, name="queue")
            pop, size, is_closed = queue.dequeue(), queue.size(), queue.is_closed()
            answer(session, queue, list(numbers))
            held = [session.run(pop) for _ in range(session.run(size))]
            expect_equal(held, numbers, "what the queue holds")
            expect(session.run(is_closed), "The queue is still open, so its reader would block.")
            sizes.append(len(session.graph.get_operations()))
    expect(
        sizes[0] == sizes[1],
        f"The graph has {sizes[0]} ops after two numbers, and {sizes[1]} after six. "
        "It should be the same size for any list.",
    )


@lesson.exercise(
    starter='''
        def mean_of_the_latest(x, window):
            """The pair `setup, mean`. `window` is a Python int, 1 or more."""
            ...
    ''',
    solution='''
        def mean_of_the_latest(x, window):
            """The pair `setup, mean`. `window` is a Python int, 1 or more."""
            recent = tf.FIFOQueue(window, tf.float32, name="recent")
            setup = recent.enqueue_many([[0.0] * window])
            total = tf.assign_add(tf.Variable(0.0, name="total"), x - recent.dequeue())
            seen = tf.assign_add(tf.Variable(0.0, name="seen"), 1.0)
            with tf.control_dependencies([recent.enqueue(x)]):
                return setup, total / tf.minimum(seen, window)
    ''',
    wrong=[
        """
        def mean_of_the_latest(x, window):
            total, seen = tf.Variable(0.0), tf.Variable(0.0)
            return tf.no_op(), tf.assign_add(total, x) / tf.assign_add(seen, 1.0)
        """,
        """
        def mean_of_the_latest(x, window):
            recent = tf.FIFOQueue(window, tf.float32)
            total = tf.assign_add(tf.Variable(0.0), x - recent.dequeue())
            seen = tf.assign_add(tf.Variable(0.0), 1.0)
            recent.enqueue(x)
            return recent.enqueue_many([[0.0] * window]), total / tf.minimum(seen, window)
        """,
        """
        def mean_of_the_latest(x, window):
            recent = tf.FIFOQueue(window, tf.float32)
            with tf.control_dependencies([recent.enqueue(x)]):
                total = tf.assign_add(tf.Variable(0.0), x - recent.dequeue())
            seen = tf.assign_add(tf.Variable(0.0), 1.0)
            return recent.enqueue_many([[0.0] * window]), total / tf.minimum(seen, window)
        """,
        """
        def mean_of_the_latest(x, window):
            recent = tf.FIFOQueue(window, tf.float32)
            total, seen = tf.Variable(0.0), tf.Variable(0.0)
            change = x - recent.dequeue()
            updates = [recent.enqueue(x), tf.assign_add(total, change), tf.assign_add(seen, 1.0)]
            mean = total / tf.minimum(seen, window)
            with tf.control_dependencies(updates):
                return recent.enqueue_many([[0.0] * window]), tf.identity(mean)
        """,
    ],
    hints=[
        "Keep the window's sum in a variable. Each run adds one number and subtracts one.",
        "A queue knows which number is the oldest. Let `setup` fill it with `window` zeros, "
        "so that there is always one to subtract.",
        "Each run must enqueue `x`, so the mean needs a control edge from that op. "
        "Do not make the dequeue wait for it while the queue is full.",
        "Count the runs in a second variable. Divide what the `tf.assign_add` of the sum gives "
        "by the smaller of the count and `window`.",
    ],
)
def mean_of_the_latest(answer: Any) -> None:
    for window, numbers in zip(
        [2, 1, 3, 5, 4], varied([4.0, 8.0, 2.0, -6.0, 1.5, 7.0, 3.0]), strict=True
    ):
        with Trial(f"a window of {window} and the numbers {numbers}") as trial:
            x = tf.placeholder(tf.float32, [], name="x")
            setup, result = answer(x, window)
            trial.run(setup)
            for count, number in enumerate(numbers, start=1):
                wanted = mean(numbers[:count][-window:])
                trial.run(result, {x: number}, gives=wanted, what=f"mean number {count}")

    def scenario(build: Any, random: Random) -> Scenario:
        x, window = tf.placeholder(tf.float32, [], name="x"), random.randint(1, 7)
        setup, result = build(x, window)
        return Scenario(
            f"a window of {window}", results={"`mean`": result}, setup=setup, vary={x: 0.0}
        )

    compare_runs(answer, solution_of(mean_of_the_latest), scenario)
