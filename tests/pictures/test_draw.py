from xml.etree import ElementTree

import pytest

import minigraph as mg
from minigraph import tf
from minigraph.pictures.presenters.graph.shrinking import MAX_NODES
from minigraph.pictures.view_models.outline import Box, Outline, OutlineNode
from minigraph.pictures.views.panels.dot import to_dot
from minigraph.pictures.views.panels.graph_picture import draw_graph
from minigraph.pictures.views.panels.layout import render
from tests.pictures import programs


def lines(drawing):
    return [line.strip() for line in repr(drawing).splitlines()[1:]]


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_the_queue_puzzle_reads_as_it_was_written():
    assert lines(mg.draw(programs.queue_puzzle().graphs[0])) == [
        "queue (queue)",
        "counter (variable)",
        "bumped = counter.assign_add(1)  <-  ref counter",
        "push = queue.enqueue(…)  <-  ref queue, ref bumped",
        "pop = queue.dequeue()  <-  ref queue",
        "init (initializer)",
    ]


def test_a_loop_is_a_box_without_its_plumbing():
    drawing = mg.draw(programs.fibonacci().graphs[0])
    assert lines(drawing)[1:-1] == [
        "k  <-  k + 1",
        "latest  <-  series, ref series[k].assign(…)",
        "k < 11  <-  k",
        "k + 1  <-  k",
        "k - 1  <-  k",
        "series[k - 1]  <-  series, k - 1",
        "k - 2  <-  k",
        "series[k - 2]  <-  series, k - 2",
        "series[k - 1] + series[k - 2]  <-  series[k - 1], series[k - 2]",
        "series[k].assign(…)  <-  ref series, k, series[k - 1] + series[k - 2]",
    ]
    assert "while (loop)" in texts(drawing._repr_svg_())


def test_each_branch_is_a_box():
    drawing = mg.draw(programs.branch_and_empty_queue().graphs[0])
    assert {"if true", "if false"} <= set(texts(drawing._repr_svg_()))
    assert "result = tf.cond(flag, …, …)  <-  x * 2, x + 10, flag" in lines(drawing)


def test_a_control_edge_survives_the_folding_of_the_constant_that_carries_it():
    v, x = tf.Variable(0), tf.placeholder(tf.int32)
    write = v.assign(1)
    with tf.control_dependencies([write]):
        later = x + 1
    assert not later.op.control_inputs
    assert "later = x + 1  <-  x, after write" in lines(mg.draw())


def test_every_node_shows_the_four_nodes_of_a_variable():
    weights = tf.Variable([1.0], name="W")
    tf.constant(1, name="unrelated")
    assert lines(mg.draw(weights, every_node=True)) == [
        "W/initial_value (constant)",
        "W (variable)",
        "W/Assign  <-  ref W, W/initial_value",
        "W/read  <-  ref W",
    ]


def test_what_the_fetches_do_not_need_is_faded():
    x = tf.constant(2)
    wanted, _unwanted = x + 1, x * 3
    faded = [
        line for line in lines(mg.draw(tf.get_default_graph(), fetches=wanted)) if "not" in line
    ]
    assert faded == ["_unwanted = x * 3  <-  x  (not needed)"]


def test_with_no_source_to_read_ops_go_by_their_names():
    exec("tf.constant(2, name='two') * 3", {"tf": tf})
    assert lines(mg.draw()) == ["two = 2 (constant)", "mul(·, 3)  <-  two"]


def test_a_big_graph_collapses_by_name_scope():
    assert lines(mg.draw(programs.layers()))[1:] == [
        "block0 (scope)  <-  x",
        "block1 (scope)  <-  block0",
        "block2 (scope)  <-  block1",
    ]
    assert len(lines(mg.draw(programs.layers(), expand="block1"))) == 3 + 20
    with pytest.raises(ValueError, match="block0, block1, block2"):
        mg.draw(programs.layers(), expand="block9")


def test_past_the_limit_it_shows_a_part_and_says_so():
    x = tf.placeholder(tf.float32)
    for _ in range(1999):
        x = -x
    assert f"showing {MAX_NODES} of 2,000 nodes" in repr(mg.draw(x))


def test_an_empty_graph_draws():
    assert "Graph of 0 nodes" in mg.draw()._repr_html_()


@pytest.mark.parametrize(
    ("name", "start"),
    [("g.svg", b"<svg"), ("g.PNG", b"\x89PNG"), ("g.dot", b"digraph"), ("g.html", b"<!doctype")],
)
def test_saving_needs_no_system_dot_and_prints_nothing(name, start, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("PATH", "")
    mg.draw(tf.Variable(1) + 1).save(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert capfd.readouterr() == ("", "")


def test_bad_input_is_named(tmp_path):
    with pytest.raises(TypeError, match="got float"):
        mg.draw(8.0)
    with pytest.raises(ValueError, match=r"\.svg or \.png"):
        mg.draw().save(tmp_path / "g.gif")
    assert not list(tmp_path.iterdir())
    with pytest.raises(ValueError, match="not an element of this graph"):
        mg.draw(tf.Graph(), fetches=tf.constant(1))


@pytest.mark.parametrize("words", [programs.AWKWARD, "<b>", "ends in \\", "\\N \\l", 'a\\"b'])
def test_text_stays_text_in_dot_and_svg(words):
    outline = Outline(
        (OutlineNode((words,), words, words, "op", words, words),), (), (Box(words, words),)
    )
    assert texts(draw_graph(outline).svg(words)) == [words] * 3
    assert texts(render(to_dot(outline), "svg")) == [words] * 2


def test_control_characters_do_not_break_the_svg():
    secret = tf.constant("a\0b")
    assert 'secret = "a␀b"' in texts(mg.draw(secret)._repr_svg_())


def test_a_name_argument_names_the_node_and_leaves_the_expression():
    total = tf.Variable(0)
    total.assign_add(1, name="bump")
    assert "bump = total.assign_add(1)  <-  ref total" in lines(mg.draw())


def test_a_scope_that_one_call_filled_is_one_node_until_it_is_expanded(tmp_path):
    w = tf.Variable([1.0, 2.0])
    loss = tf.reduce_mean(tf.square(w * 3))
    slope = tf.gradients(loss, w)
    assert lines(mg.draw(slope)) == [
        "w (variable)",
        "w * 3  <-  w",
        "gradients (scope)  <-  w * 3",
        "init (initializer)",
    ]
    expanded = mg.draw(slope, expand="gradients")
    assert not any(line.startswith("gradients (scope)") for line in lines(expanded))
    expanded.save(tmp_path / "slope.dot")
    assert "gradients/Square_grad" in (tmp_path / "slope.dot").read_text()


def test_ops_built_while_a_nest_is_filled_come_from_the_users_line():
    tf.map_fn(lambda x: x, tf.constant([1, 2]))
    assert {op.origin.file for op in tf.get_default_graph().get_operations()} == {__file__}


@pytest.mark.parametrize("use_resource", [False, True])
def test_a_variable_that_a_call_makes_for_itself_does_not_take_the_name(use_resource):
    weight = tf.Variable(1.0, use_resource=use_resource)
    twin = tf.Variable(weight, use_resource=use_resource)
    names = tf.train.string_input_producer(["a", "b"], num_epochs=2)
    train = tf.train.MomentumOptimizer(0.1, 0.9).minimize(weight * twin, var_list=[weight])
    drawn = lines(mg.draw(fetches=[train, names.dequeue()], expand="training"))
    assert "names (queue)" in drawn
    assert [line.split()[0] for line in drawn if "(variable)" in line] == [
        "weight",
        "twin",
        "input_producer/limit_epochs/epochs",
        "Variable/Momentum",
    ]


def test_map_fn_and_scan_read_as_they_were_written():
    drawing = mg.draw(programs.squares_and_sums().graphs[0])
    assert lines(drawing) == [
        "xs = [1 2 3] (constant)",
        "x  <-  xs",
        "x * x  <-  x",
        "squares = tf.map_fn(…, xs)  <-  x * x",
        "a  <-  squares, a + x",
        "x  <-  squares",
        "a + x  <-  a, x",
        "sums = tf.scan(…, squares)  <-  squares, a + x",
    ]
    assert texts(drawing._repr_svg_()).count("for each row") == 2


def test_a_fold_of_a_library_function_shows_that_function():
    xs = tf.placeholder(tf.int32, [3])
    total = tf.foldl(tf.add, xs, 0)
    assert lines(mg.draw(total)) == [
        "xs (placeholder)",
        "accumulator  <-  total",
        "row  <-  xs",
        "total = tf.foldl(tf.add, xs, 0)  <-  accumulator, row",
    ]


def test_a_capped_loop_keeps_the_names_of_its_variables():
    tf.while_loop(lambda i: i < 9, lambda i: i + 1, [0], maximum_iterations=3)
    assert lines(mg.draw())[:2] == ["iterations  <-  add(·, 1)", "i  <-  i + 1"]


def test_deep_nesting_is_cut_short_and_says_so():
    def down(n, levels):
        return tf.cond(n > 0, lambda: down(n - 1, levels - 1), lambda: n) if levels else n

    drawing = mg.draw(down(tf.constant(3), 40))
    assert "Boxes nested more than 24 deep are left out." in repr(drawing)
    assert "left out" not in repr(mg.draw(down(tf.constant(3), 12)))
