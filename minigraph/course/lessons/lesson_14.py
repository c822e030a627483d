"""Libraries hide variables and queues."""

import tempfile
from random import Random
from typing import Any

import numpy as np

from minigraph import tf
from minigraph.course.authoring import Lesson, Trial, expect
from minigraph.course.inputs import like
from minigraph.course.random_runs import Scenario, compare_runs, solution_of

lesson = Lesson("14-state-you-did-not-write")


@lesson.prediction(
    "The first run fetches `image`, and gets cat.png. What does a second run get for `label`?",
    choices={
        "cat": "That would be true if `image` and `label` were two names for one example. "
        "They are two outputs of one op, which fires again in each run.",
        "dog": "Each run takes a whole example, and throws away the half that you did not ask for.",
        "OutOfRangeError": "That would be true if the first run had used up the data. "
        "It took one example of four.",
    },
    right="dog",
)
def label_after_the_image() -> str:
    with Trial() as trial:
        pairs = tf.data.Dataset.from_tensor_slices((["cat.png", "dog.png"], ["cat", "dog"]))
        image, label = tf.data.make_one_shot_iterator(pairs).get_next()
        trial.run(image)
        return str(trial.run(label)[0].decode())


@lesson.prediction(
    "The metric has seen 10, and this run feeds it 30. How many different values can `mean` give?",
    choices={
        "1": "That would be true if `mean` waited for `update`, or `update` for `mean`. "
        "No edge joins them.",
        "2": "That would be true if the update were a single write. A mean keeps two variables.",
        "4": "The total can be old or new, and so can the count: 10/1, 40/1, 10/2 and 40/2.",
    },
    right="4",
)
def means_beside_the_update() -> int:
    with Trial() as trial:
        error = tf.placeholder(tf.float32, [])
        mean, update = tf.metrics.mean(error)
        trial.run(update, {error: 10})
        return len(trial.run([mean, update], {error: 30}))


@lesson.prediction(
    "In training, the layer turned 99 and 101 into about -1 and 1. What does it give for them now?",
    choices={
        "about -1 and 1": "That would be true if it had learned that the mean is 100. "
        "It has an op to learn that, but did any run need it?",
        "about 99 and 101": "Its moving mean is still 0, and its moving variance still 1.",
        "about 0 and 0": "That would be true if each example were its own batch. "
        "Outside training the layer does not look at the batch.",
    },
    right="about 99 and 101",
)
def normalized_after_training() -> str:
    x, training = tf.constant([[99.0], [101.0]]), tf.placeholder(tf.bool, [])
    y = tf.layers.batch_normalization(x, training=training, momentum=0.5)
    train = tf.train.GradientDescentOptimizer(0.01).minimize(tf.reduce_mean((y - x + 100) ** 2))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for _ in range(20):
            session.run(train, {training: True})
        low, high = session.run(y, {training: False}).flat
    return f"about {low:.0f} and {high:.0f}"


@lesson.prediction(
    "It saved a weight of 5 at step 100. What does the next session get back?",
    choices={
        "weight 5, step 100": "That would be true if a Saver looked for variables when it saves. "
        "It looks when it is built.",
        "weight 5, step 0": "The Saver's ops were built for the variables of that moment. "
        "`step` has only its initial value.",
        "weight 0, step 0": "That would be true if the initializer ran after the restore.",
    },
    right="weight 5, step 0",
)
def restored_by_an_early_saver() -> str:
    weight = tf.Variable(0)
    saver = tf.train.Saver()
    step = tf.Variable(0)
    with tempfile.TemporaryDirectory() as folder, tf.Session() as today, tf.Session() as tomorrow:
        today.run([weight.assign(5), step.assign(100)])
        tomorrow.run(tf.global_variables_initializer())
        saver.restore(tomorrow, saver.save(today, f"{folder}/model"))
        return "weight {}, step {}".format(*tomorrow.run([weight, step]))


@lesson.exercise(
    starter='''
        def next_error(iterator):
            """How far the next example's guess is above its truth. An example is (guess, truth)."""
            return iterator.get_next()[0] - iterator.get_next()[1]
    ''',
    solution='''
        def next_error(iterator):
            """How far the next example's guess is above its truth. An example is (guess, truth)."""
            guess, truth = iterator.get_next()
            return guess - truth
    ''',
    wrong=[
        """
        def next_error(iterator):
            guess = iterator.get_next()[0]
            with tf.control_dependencies([guess]):
                return guess - iterator.get_next()[1]
        """,
        "def next_error(iterator): return tf.abs(tf.subtract(*iterator.get_next()))",
    ],
    hints=[
        "Draw the starter's graph, and count the ops that take from the iterator.",
        "Each call of `get_next` builds another op. One op has both outputs.",
    ],
)
def next_error(answer: Any) -> None:
    guesses, truths = np.random.default_rng(14).integers(-50, 50, (2, 8)) / 4
    with Trial(f"guesses {guesses.tolist()} and truths {truths.tolist()}") as trial:
        examples = tf.data.Dataset.from_tensor_slices((guesses, truths))
        error = answer(tf.data.make_one_shot_iterator(examples))
        for expected in guesses - truths:
            trial.run(error, gives=expected)

    def scenario(build: Any, random: Random) -> Scenario:
        guesses, truths = like(([0.0] * 6, [0.0] * 6), random)
        examples = tf.data.Dataset.from_tensor_slices((guesses, truths)).repeat()
        iterator = tf.data.make_one_shot_iterator(examples)
        return Scenario(
            f"guesses {guesses} and truths {truths}, repeated",
            results={"the error": build(iterator), "another reader's example": iterator.get_next()},
        )

    compare_runs(answer, solution_of(next_error), scenario)


@lesson.exercise(
    starter='''
        def running_mean(x):
            """The mean of every `x` so far, this run's included. Use `tf.metrics.mean`."""
            mean, update = tf.metrics.mean(x)
            with tf.control_dependencies([update]):
                return tf.identity(mean)
    ''',
    solution='''
        def running_mean(x):
            """The mean of every `x` so far, this run's included. Use `tf.metrics.mean`."""
            _, update = tf.metrics.mean(x)
            return update
    ''',
    wrong=[
        "def running_mean(x): return tf.metrics.mean(x)[0]",
        "def running_mean(x): return tf.tuple(list(tf.metrics.mean(x)))[0]",
        "def running_mean(x): return tf.reduce_mean(x)",
    ],
    hints=[
        "The block delays only the identity. The division that computes `mean` does not wait.",
        "Look at the second value in each of the four results above.",
    ],
)
def running_mean(answer: Any) -> None:
    with Trial() as trial:
        x = tf.placeholder(tf.float32, [None], name="x")
        mean, seen, draw = answer(x), [], Random(14)
        for size in 1, 3, 2, 2:
            batch = [draw.randrange(-40, 90) / 4 for _ in range(size)]
            seen += batch
            trial.run(mean, {x: batch}, gives=np.mean(seen), what=f"the mean of {seen}")

    def scenario(build: Any, random: Random) -> Scenario:
        x = tf.placeholder(tf.float32, [None], name="x")
        return Scenario(
            "batches of different sizes",
            results={"the mean": build(x)},
            vary={x: lambda draws: like([0.0] * draws.randint(1, 3), draws)},
        )

    compare_runs(answer, solution_of(running_mean), scenario)


@lesson.exercise(
    starter='''
        def training_step(loss, optimizer):
            """One op that trains, and keeps every layer's moving statistics up to date."""
            return optimizer.minimize(loss)
    ''',
    solution='''
        def training_step(loss, optimizer):
            """One op that trains, and keeps every layer's moving statistics up to date."""
            with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
                return optimizer.minimize(loss)
    ''',
    wrong=[
        "def training_step(loss, optimizer): return tf.group(tf.get_collection('update_ops'))",
        """
        def training_step(loss, optimizer):
            return tf.group(optimizer.minimize(loss), tf.get_collection('update_ops')[0])
        """,
        """
        def training_step(loss, optimizer):
            step = optimizer.minimize(loss)
            with tf.control_dependencies(tf.get_collection('update_ops')):
                return step
        """,
    ],
    hints=[
        "The layers leave their updates in a collection.",
        "A block affects only the ops that are built inside it.",
    ],
)
def training_step(answer: Any) -> None:
    with Trial("two layers, each given the batch [[2], [6]]") as trial:
        layers = [tf.layers.BatchNormalization(momentum=0.5, scale=False) for _ in range(2)]
        outputs = [layer(tf.constant([[2.0], [6.0]]), training=True) for layer in layers]
        trial.run(answer(tf.reduce_mean(outputs[0]), tf.train.GradientDescentOptimizer(0.25)))
        trial.run(layers[0].beta, gives=[-0.25], what="after one step, the trained offset")
        for layer in layers:
            trial.run(layer.moving_mean, gives=[2.0], what="after one step, a moving mean")
            trial.run(layer.moving_variance, gives=[2.5], what="after one step, a moving variance")

    def scenario(build: Any, random: Random) -> Scenario:
        batch, rate = like([[0.0], [0.0]], random), random.randint(1, 7) / 8
        layer = tf.layers.BatchNormalization(momentum=0.75, scale=False)
        loss = tf.reduce_mean(layer(tf.constant(batch), training=True))
        return Scenario(
            f"one layer, the batch {batch} and a learning rate of {rate}",
            effects={"your step": build(loss, tf.train.GradientDescentOptimizer(rate))},
            vary={
                layer.beta: [0.0],
                layer.moving_mean: [0.0],
                layer.moving_variance: lambda x: [x.randint(1, 9)],
            },
        )

    compare_runs(answer, solution_of(training_step), scenario)


@lesson.exercise(
    starter='''
        def resumable(loss):
            """A step of Adam, and a Saver whose checkpoints let training go on exactly."""
            saver = tf.train.Saver()
            return tf.train.AdamOptimizer(0.5).minimize(loss), saver
    ''',
    solution='''
        def resumable(loss):
            """A step of Adam, and a Saver whose checkpoints let training go on exactly."""
            step = tf.train.AdamOptimizer(0.5).minimize(loss)
            return step, tf.train.Saver()
    ''',
    wrong=[
        """
        def resumable(loss):
            step = tf.train.AdamOptimizer(0.5).minimize(loss)
            return step, tf.train.Saver(tf.trainable_variables())
        """,
        "def resumable(loss): return tf.no_op(), tf.train.Saver()",
    ],
    hints=[
        "Print `tf.global_variables()` before `minimize`, and after it.",
        "Adam remembers recent gradients, in variables that `minimize` builds.",
    ],
)
def resumable(answer: Any) -> None:
    weight = tf.Variable(3.0, name="weight")
    step, saver = answer(tf.square(weight))
    with tempfile.TemporaryDirectory() as folder, tf.Session() as first, tf.Session() as second:
        for session in first, second:
            session.run(tf.global_variables_initializer())
        for _ in range(4):
            first.run(step)
        saved = first.run(weight)
        expect(
            abs(saved - 1.046) < 0.01, f"Four steps should take the weight to 1.05, not {saved}."
        )
        saver.restore(second, saver.save(first, f"{folder}/model"))
        for session in first, second:
            session.run(step)
        kept, resumed = first.run(weight), second.run(weight)
    expect(
        kept == resumed,
        f"One more step gives {kept:.3f} in the session that saved, but {resumed:.3f} in the one "
        "that restored. Some state is missing from the checkpoint.",
    )

    def scenario(build: Any, random: Random) -> Scenario:
        start, target = like((0.0, 0.0), random)
        weight = tf.Variable(start, name="weight")
        return Scenario(
            f"the loss (weight - t)² with t = {target} and weight = {start}",
            effects={"your step": build(tf.square(weight - target))[0]},
            vary={weight: 0.0},
        )

    compare_runs(answer, solution_of(resumable), scenario)
