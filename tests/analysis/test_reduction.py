"""The search skips most schedules. Here it is held to a search that skips none."""

import contextlib
import random

import pytest

import minigraph as mg
from minigraph import tf
from minigraph.analysis.explore import setting_for
from minigraph.analysis.search.accesses import Owners
from minigraph.analysis.search.fingerprints import Fingerprints, of_result
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.forking import Checkpoint
from minigraph.engine.runtime.kernel_context import Environment as Outside
from minigraph.engine.values.errors import DeadlockError, OpError
from minigraph.engine.values.resources import Resource
from minigraph.engine.values.slots import RefSlot


class RandomProgram:
    """A few reads and writes of shared state, some ordered, in and out of loops and branches."""

    def __init__(self, seed, loop):
        self.chance = chance = random.Random(seed)
        self.row = tf.Variable([1, 2], use_resource=chance.random() < 0.3)
        self.count = tf.Variable(3, use_resource=chance.random() < 0.3)
        is_shuffled = chance.random() < 0.3
        self.queue = (
            tf.RandomShuffleQueue(2, 0, tf.int32, [()])
            if is_shuffled
            else tf.FIFOQueue(chance.choice([1, 2]), tf.int32, [()])
        )
        self.session = tf.Session()
        self.session.run(self.row.initializer)
        if chance.random() < 0.9:
            self.session.run(self.count.initializer)
        if chance.random() < 0.7:
            self.session.run(self.queue.enqueue(7))
        self.zero, self.one = tf.constant(0), tf.constant(1)
        first = chance.randrange(-2, 13)  # neighbours in the list touch the same things
        self.moves = self.all_moves()[max(first, 0) : first + 5]
        self.fetches = []
        self.shape = shape = chance.choice(["flat", "flat", "loop", "loop", "branch"])
        for _ in range(chance.choice([3, 4]) if shape == "flat" else 1):
            self.add(lambda: self.move(self.chance.choice([self.zero, self.one])))
        if shape != "flat":
            self.add(getattr(self, loop if shape == "loop" else shape))
        with tf.control_dependencies(self.fetches):
            self.fetches += [self.count.read_value(), self.row.read_value()]

    def all_moves(self):
        row, count, queue = self.row, self.count, self.queue
        return [
            lambda k: count * count,
            lambda k: count.assign_add(k + k),
            lambda k: count.assign(count + count),
            lambda k: count.assign(k),
            lambda k: tf.identity(count),
            lambda k: tf.gather(row, k),
            lambda k: tf.scatter_update(row, k, count),
            lambda k: tf.scatter_add(row, k, tf.gather(row, self.zero)),
            lambda k: count.assign(tf.gather(row, k)),
            lambda k: tf.gather(row, count - 3),
            lambda k: queue.enqueue(count),
            lambda k: queue.enqueue(k),
            lambda k: queue.dequeue(),
            lambda k: queue.dequeue_up_to(2),
            lambda k: count.assign(queue.dequeue()),
            lambda k: queue.size(),
            lambda k: queue.close(),
        ]

    def move(self, k):
        return self.chance.choice(self.moves)(k)

    def add(self, build):
        with tf.control_dependencies([x for x in self.fetches if self.chance.random() < 0.15]):
            self.fetches.append(build())

    def serial_loop(self):
        def body(k):
            with tf.control_dependencies([self.move(k)]):
                return k + self.one

        return tf.while_loop(lambda k: k <= self.one, body, [self.zero])

    def overlapping_loop(self):
        def body(k, total):
            done = self.move(k)
            is_number = isinstance(done, tf.Tensor) and done.shape == []
            with tf.control_dependencies([done]):
                total = total - done if is_number else -total
            with tf.control_dependencies([total] * (self.chance.random() < 0.3)):
                return k + self.one, total

        width = self.chance.choice([1, 2])
        start = [self.zero, self.one]
        return tf.while_loop(lambda k, _: k <= self.one, body, start, parallel_iterations=width)[1]

    def branch(self):
        def side():
            with tf.control_dependencies([self.move(self.one)]):
                return tf.identity(self.count)

        return tf.cond(self.count > 3, side, lambda: self.zero)


class EveryPick(Outside):
    script = ()

    def pick(self, ticket, options, drawn):
        self.asked.append(options)
        return (*self.script, 0, 0, 0, 0)[len(self.asked) - 1]


class TooBig(Exception):
    pass


class PlainSearch:
    """Fires each ready task first in turn. It merges equal states, and knows nothing of rivals."""

    loop = "serial_loop"  # any other has too many ways to interleave its plumbing

    def __init__(self, session, fetches, most_states):
        self.request, state, *_ = setting_for(session, fetches, None)
        self.outside, self.owners = EveryPick(), Owners(state)
        self.fingerprints = Fingerprints(self.owners)
        self.execution = Execution(self.request.plan, self.request.feeds, state, self.outside)
        self.seen, self.endings, self.most_states = set(), set(), most_states
        self.visit()

    def choices(self):
        return range(len(self.execution.ready))

    def visit(self):
        execution = self.execution
        for slot in execution.state.resources.values():
            if isinstance(slot, RefSlot):
                self.owners.note(slot)
        if execution.error or not execution.ready:
            self.endings.add(self.ending())
        elif (key := self.fingerprints.of_execution(execution)) not in self.seen:
            self.seen.add(key)
            if len(self.seen) > self.most_states:
                raise TooBig
            checkpoint = Checkpoint(execution)
            for choice in self.choices():
                self.try_every_pick(checkpoint, choice)

    def try_every_pick(self, checkpoint, choice):
        scripts = [()]
        for script in scripts:
            checkpoint.restore()
            self.outside.script, self.outside.asked = script, []
            self.execution.step(choice)
            for place, options in list(enumerate(self.outside.asked))[len(script) :]:
                start = (*script, 0, 0, 0, 0)[:place]
                scripts += [(*start, pick) for pick in range(1, options)]
            self.visit()

    def ending(self):
        if self.execution.blocked:
            return DeadlockError
        try:
            return of_result(self.request.result(self.execution))
        except OpError as error:
            return type(error)


class SearchOverState(PlainSearch):
    """Reaches larger programs, by not branching on a task that holds no variable or queue."""

    loop = "overlapping_loop"

    def choices(self):
        for choice, task in enumerate(self.execution.ready):
            if not any(map(self.is_state, task.inputs)) and not task.node.kind.cancellable:
                return [choice]
        return super().choices()

    def is_state(self, token):
        return isinstance(token, Resource) or (token is not None and self.owners.of(token))


def ending(outcome):
    return type(outcome.error) if outcome.error else of_result(outcome.value)


def compare(seed, search, most_states):
    """The program's shape, and how many outcomes both searches agree on."""
    program = RandomProgram(seed, search.loop)
    expected = search(program.session, program.fetches, most_states).endings
    found = mg.explore(program.session, program.fetches)
    assert found.complete
    assert set(map(ending, found.outcomes)) == expected, f"seed {seed}"
    for outcome in found.outcomes:
        assert ending(outcome.replay().runs[-1]) == ending(outcome)
    return program.shape, len(expected)


@pytest.mark.parametrize(("search", "seeds"), [(PlainSearch, 50), (SearchOverState, 70)])
def test_the_reduced_search_finds_just_what_the_full_one_does(search, seeds):
    compared = []
    for seed in range(seeds):
        with tf.Graph().as_default(), contextlib.suppress(TooBig):
            compared.append(compare(seed, search, most_states=1500))
    assert len(compared) > seeds / 2
    assert {shape for shape, outcomes in compared if outcomes > 1} >= {"flat", "loop"}
