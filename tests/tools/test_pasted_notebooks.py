"""A notebook runs as its cells would, and whatever cannot be run is refused or said."""

import json

import nbformat
import pytest

from minigraph.tools.pasted.notebooks import notebook_as_script
from minigraph.tools.pasted.program import run_program


@pytest.fixture
def run(tmp_path, capsys):
    def run_cells(*sources):
        path = tmp_path / "work.ipynb"
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
        assert run_program(notebook_as_script(path), [str(path)], echo_last=True).error is None
        return capsys.readouterr()

    return run_cells


@pytest.mark.parametrize(
    ("cells", "printed"),
    [
        (["%time x = tf.Session().run(tf.constant(2))", "x"], "2\n"),
        (["x, y = %time 1, 2\nprint(y)"], "2\n"),
        (["for n in range(2):\n    %time print(n)"], "0\n1\n"),
        (["%%time\n%time x = 3\nx + 1"], "4\n"),
        (["\n%%capture\nx = 3", "x"], "3\n"),
        (['print("""a\n%time b\n!c""")'], "a\n%time b\n!c\n"),
        (["%matplotlib inline", "from __future__ import division\n1 / 2"], "0.5\n"),
        (["x = (7\n%len('abcd'))\nx"], "3\n"),
        (["%matplotlib inline\nif True:\n    %load_ext autoreload\n1", "len?", ""], "1\n"),
    ],
)
def test_magics_run_as_in_ipython(run, cells, printed):
    assert run(*cells) == (printed, "")


def test_python_2_is_translated_inside_a_magic(run):
    assert run("%time print 7 / 2").out == "3\n"


def test_a_minigraph_cell_is_a_program_of_its_own(run):
    pasted = "%%minigraph\n>>> x = tf.constant(7, name='c')\n>>> print x.name, 7 / 2\nc:0 3"
    before, after = "x = tf.constant(1, name='c')", "print(tf.Session().run(x), 7 / 2)"
    assert run(before, pasted, pasted, after).out == "c:0 3\nc:0 3\n1 3.5\n"


@pytest.mark.parametrize("command", ["!rm -r logs", "%run other.py", "%timeit f()", "%%bash\nls"])
def test_a_command_that_is_not_run_is_named(run, command):
    out, err = run("print(1)", command)
    assert out == "1\n"
    assert f"code cell 2 has `{command.splitlines()[0]}`, which is not run" in err


@pytest.mark.parametrize("cell", ["files = !ls", "here = %pwd", "%%minigraph --optimize\n1"])
def test_a_command_that_later_code_needs_is_refused(run, cell):
    with pytest.raises(ValueError, match="code cell 1"):
        run(cell)


def notebook(**parts):
    return json.dumps({"nbformat": 4, "nbformat_minor": 2, "metadata": {}, "cells": []} | parts)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid JSON"),
        (notebook()[:-5], "not valid JSON .*line 1"),
        ("[1]", "missing or damaged"),
        ("{}", "missing or damaged"),
        (notebook(nbformat=99), "format version"),
        (notebook(cells=3), "missing or damaged"),
        (notebook(cells=[{"cell_type": "code", "metadata": {}}]), "missing or damaged"),
        (notebook(cells=[{"cell_type": "code", "metadata": {}, "source": 5}]), "not text"),
        (notebook(metadata={"kernelspec": {"language": "R"}}), "only Python"),
    ],
)
def test_a_malformed_notebook_names_the_cause(tmp_path, text, cause):
    (tmp_path / "work.ipynb").write_text(text)
    with pytest.raises(ValueError, match=cause):
        notebook_as_script(tmp_path / "work.ipynb")
