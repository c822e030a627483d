"""In a loop, the graph shows one iteration: the step's own."""

import re

import pytest

import minigraph as mg
from minigraph import tf
from minigraph.pictures.views.film import Film
from minigraph.pictures.views.panels.graph_film import GraphFilm
from tests.pictures import programs


def nested(seed):
    with tf.Graph().as_default():
        total = tf.Variable(0)

        def inner(j, product):
            return j + 1, tf.cond(j > 0, lambda: product * 2, lambda: product + total)

        def outer(i, _):
            _, product = tf.while_loop(lambda j, _: j < i, inner, [0, i + 10])
            return i + 1, total.assign_add(product)

        loop = tf.while_loop(lambda i, _: i < 4, outer, [0, 0])
        with tf.Session() as session:
            session.run(total.initializer)
            with mg.watch(seed=seed) as recording:
                session.run(loop)
                session.run(loop)
    return recording


def scanned(seed):
    with tf.Graph().as_default():
        x = tf.constant([1.0, 2.0, 3.0])
        slope = tf.gradients(tf.scan(lambda a, b: a * b, x), x)
        with mg.watch(seed=seed) as recording:
            tf.Session().run(slope)
    return recording


def filmed(recording):
    """The trace, and a function that gives the words on an edge, a node or a box at a step."""
    trace, film = recording._trace(), Film()
    graph = GraphFilm(film, trace, 0)
    return trace, lambda part, step: re.sub("<.*?>", "", film.at(graph.track_of(part), step))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("program", [programs.fibonacci, nested, scanned])
def test_edges_and_signs_are_those_of_the_iterations_in_view(program, seed):
    trace, shown = filmed(program(seed))
    crossed, fired, consumed = set(), set(), 0
    for number, step in enumerate(trace.steps):
        assert step.tag in step.in_view
        crossed |= {(step.run, step.tag, *x) for x in (*step.inputs.items(), *step.outputs.items())}
        fired.add((step.run, step.tag, step.op))
        for outline in trace.diagrams[0].outlines[:2]:
            for edge in (edge for edge in outline.edges if edge.value_length):
                value = shown(edge, number)
                if edge.consumer == step.op and edge.tensor in step.inputs:
                    assert value == step.inputs[edge.tensor]
                    consumed += 1
                if value:
                    assert any((step.run, t, edge.tensor, value) in crossed for t in step.in_view)
        for node in trace.diagrams[0].every_node.nodes:
            has_fired = any((step.run, tag, node.name) in fired for tag in step.in_view)
            assert has_fired == (shown(node, number) in ("✓", "►", "†")), (number, node.name)
    assert consumed > 50


@pytest.mark.parametrize("seed", range(6))
def test_the_index_on_the_edge_is_the_one_in_the_sentence_and_the_box_names_the_iteration(seed):
    trace, shown = filmed(programs.fibonacci(seed))
    outline = trace.diagrams[0].as_written
    accesses = [(n, step) for n, step in enumerate(trace.steps) if step.lane and step.lane.element]
    assert len(accesses) == 27
    for number, step in accesses:
        into = [edge for edge in outline.edges if edge.head == step.op and edge.kind == "data"]
        assert step.lane.element in [shown(edge, number) for edge in into]
        assert shown(outline.boxes[0], number) == f"iteration {step.lane.iteration[0]}"


def test_after_a_loop_the_graph_shows_the_last_iteration_whose_body_ran():
    trace, shown = filmed(programs.fibonacci())
    outside = max(number for number, step in enumerate(trace.steps) if not step.tag)
    assert shown(trace.diagrams[0].as_written.boxes[0], outside) == "iteration 8"


def test_a_gather_names_its_index_once():
    with tf.Graph().as_default(), tf.Session() as session:
        v = tf.Variable([5, 6, 7])
        session.run(v.initializer)
        with mg.watch() as recording:
            session.run(tf.gather(v, 2))
    assert any("at 2 out of v," in step.sentence for step in recording._trace().steps)
