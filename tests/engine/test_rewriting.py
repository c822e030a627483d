"""A rewritten graph is a graph like any other, and leaves its source alone."""

import pytest

import minigraph as mg
from minigraph import tf
from minigraph.engine.graph.rewriting import RewrittenGraph
from minigraph.engine.graph.traversal import producers_first, reachable, topological_order


def test_the_two_walks():
    edges = {"a": "bc", "b": "c", "c": "d", "d": ""}
    assert reachable("b", edges.get) == set("bcd")
    assert topological_order("a", edges.get) == list("dcba")
    assert len(topological_order([50_000], lambda n: [n - 1] * (n > 0))) == 50_001


def test_a_switch_is_built_after_its_consumer_and_sorted_before_it():
    x = tf.constant(2.0)
    order = producers_first([tf.cond(x > 0, lambda: -x, lambda: x).op])
    assert all(order.index(source) < order.index(op) for op in order for source in op.sources)
    assert order != sorted(order, key=lambda op: op.number)


def test_a_gradient_inside_a_branch_passes_a_switch_that_was_built_late():
    x = tf.constant(3.0)

    def slope():
        square = x * x
        return tf.gradients(square * square, x)[0]

    assert tf.Session().run(tf.cond(x > 0, slope, lambda: x)) == 108


@pytest.fixture
def doubling():
    """A loop that adds a step to a variable, and a copy in which the step is doubled."""
    total, step = tf.Variable(0), tf.placeholder(tf.int32, ())
    amount = tf.identity(step)

    def body(i):
        with tf.control_dependencies([total.assign_add(amount)]):
            return tf.cond(i > 100, lambda: i, lambda: i + 1)

    with tf.control_dependencies([tf.while_loop(lambda i: i < 3, body, [0])]):
        after = total.read_value()
    graph = RewrittenGraph(tf.get_default_graph())
    old = graph.counterpart(amount)
    with graph.beside(old.op):
        doubled = old.op.inputs[0] * 2
    graph.replace(old, doubled)
    graph.remove(old.op)
    graph.renumber()
    session = tf.Session()
    session.run(total.initializer)
    return session, graph, after, {step: 5}, amount


def test_both_graphs_run_on_one_state(doubling):
    session, graph, after, feeds, _ = doubling
    assert session.run(graph.counterpart(after), feeds) == 30
    assert session.run(after, feeds) == 45
    assert [x.value for x in mg.explore(session, graph.counterpart(after), feeds).outcomes] == [75]


def test_the_mapping_follows_a_replacement_and_keeps_the_line(doubling):
    _, graph, _, _, amount = doubling
    again = RewrittenGraph(graph)
    assert again.counterpart(amount).op.type == "Mul"
    assert again.counterpart(amount).op.origin == amount.op.origin
    assert again.original is amount.graph


def test_it_is_drawn_and_stepped(doubling):
    session, graph, after, feeds, _ = doubling
    with mg.watch() as recording:
        session.run(graph.counterpart(after), feeds)
    assert "returns 30" in repr(recording.at(-1))
    assert "<svg" in mg.draw(graph)._repr_svg_()
    assert mg.explain(recording) == []
