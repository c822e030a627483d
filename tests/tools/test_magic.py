"""`%%minigraph`, in a real kernel."""

import pytest
from jupyter_client.manager import start_new_kernel


@pytest.fixture(scope="module")
def execute():
    """Run a cell; give its outputs as pairs of a message type and the text that it holds."""
    manager, client = start_new_kernel()

    def execute(cell, status="ok"):
        outputs = []

        def keep(message):
            content = message["content"]
            parts = [content.get("text"), content.get("data", {}).get("text/plain")]
            if text := "".join(filter(None, [*parts, *content.get("traceback", [])])):
                # A kernel may send one print in pieces, which a notebook joins again.
                if [message["msg_type"], *kinds(outputs[-1:])] == ["stream", "stream"]:
                    text = outputs.pop()[1] + text
                outputs.append((message["msg_type"], text))

        reply = client.execute_interactive(cell, output_hook=keep, timeout=60)
        assert reply["content"]["status"] == status, outputs
        return outputs

    execute("%colors nocolor\n%load_ext minigraph")
    yield execute
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def kinds(outputs):
    return [kind for kind, _ in outputs]


def test_output_comes_before_the_stepper(execute):
    outputs = execute("%%minigraph\nimport tensorflow as tf\nprint(tf.Session().run(tf.add(1, 2)))")
    assert outputs[0] == ("stream", "3\n")
    assert kinds(outputs) == ["stream", "display_data", "display_data"]
    assert outputs[2][1].startswith("No findings in 1 run, as written or optimized")


def test_a_last_line_that_explores_is_live_and_follows_the_option(execute):
    program = "v = tf.Variable(float('inf'))\ns = tf.Session()\ns.run(v.initializer)\n"
    kind, text = execute(f"%%minigraph --optimize\n{program}mg.explore(s, v * 0)")[0]
    assert kind == "display_data"
    assert "0  0.0" in text


def test_findings_follow_with_the_cells_line_numbers(execute):
    cell = "%%minigraph\nv = tf.Variable(0)\nv.assign(1)\ntf.Session().run(v.initializer)"
    _, (_, findings) = execute(cell)
    assert "line 3" in findings
    assert "v.assign(1)" in findings


def test_prompts_and_their_output_lines_survive_ipython(execute):
    outputs = execute("%%minigraph\n>>> tf.constant(1).name\n'Const:0'\n>>> print('a b')\na b\n")
    assert "".join(text for kind, text in outputs if kind == "stream") == "'Const:0'\na b\n"


def test_final_expression_is_shown(execute):
    assert execute("%%minigraph\n1\n2") == [
        ("stream", "2\n"),
        ("display_data", "No tf.Session ran anything, so nothing was checked."),
    ]


def test_failed_build_shows_the_error_and_then_the_graph(execute):
    outputs = execute("%%minigraph\nx = tf.constant(1, name='so_far')\ntf.assign(x, 2)")
    assert kinds(outputs)[:2] == ["error", "display_data"]
    assert "----> 3 tf.assign(x, 2)" in outputs[0][1]
    assert "minigraph/" not in outputs[0][1]


def test_interrupt_fails_the_cell_at_the_users_line(execute):
    [(_, text)] = execute("%%minigraph\nraise KeyboardInterrupt", status="error")
    assert "----> 2 raise KeyboardInterrupt" in text
    assert "magic.py" not in text


def test_python_2_is_translated(execute):
    shown = "".join(text for _, text in execute("%%minigraph\nprint 41 + 1"))
    assert "42\n" in shown
    assert "Python 2" in shown


def test_nothing_leaks_into_the_notebook(execute):
    execute("import sys\nx = 'mine'")
    execute("%%minigraph\nimport tensorflow as tf\nx = tf.InteractiveSession()\nexit()")
    assert execute("print(x, 'tf' in dir(), 'tensorflow' in sys.modules)") == [
        ("stream", "mine False False\n")
    ]


def test_queue_runners_left_running_are_stopped_quietly(execute):
    count = "import threading\nprint(threading.active_count())"
    before = execute(count)
    outputs = execute(
        "%%minigraph\n"
        "head = tf.train.range_input_producer(3, shuffle=False).dequeue()\n"
        "tf.InteractiveSession()\n"
        "tf.train.start_queue_runners()\n"
        "print(head.eval())"
    )
    assert kinds(outputs) == ["stream", "display_data", "display_data"]
    assert "Not checked: the order of threads" in outputs[2][1]
    assert execute(count) == before
