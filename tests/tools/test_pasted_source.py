"""Text as people paste it gives the output of the clean program, or a message with the cause."""

import linecache
import textwrap

import numpy as np
import pytest

from minigraph.analysis.source_map import python_name
from minigraph.tools.pasted.program import run_program
from minigraph.tools.pasted.source import with_same_division

CLEAN = """\
import tensorflow as tf

def double(x):
    return x * 2

with tf.Session() as sess:
    print(sess.run(double(tf.constant(21))))
"""
AT_THE_PROMPT = """\
>>> import tensorflow as tf
>>> def double(x):
...     return x * 2
...
>>> with tf.Session() as sess:
...     print(sess.run(double(tf.constant(21))))
...
2017-03-01 10:00:00: W The TensorFlow library wasn't compiled to use SSE4.1 instructions
42
>>>
"""
IN_IPYTHON = """\
In [1]: import tensorflow as tf

In [2]: def double(x):
   ...:     return x * 2
   ...:

In [3]: int(tf.Session().run(double(tf.constant(21))))
Out[3]: 42
"""
FORMS = {
    "clean": CLEAN,
    "indented": textwrap.indent(CLEAN, "    "),
    "indented by a tab": textwrap.indent(CLEAN, "\t"),
    "indented under a comment": "# From a question\n" + textwrap.indent(CLEAN, "  "),
    "fenced": f"```python\n{CLEAN}```\n",
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "non-breaking spaces": textwrap.indent(CLEAN, "  ").replace(" ", "\u00a0"),
    "zero-width space": CLEAN.replace("\n\n", "\n\u200b\n"),
    "no import": CLEAN.removeprefix("import tensorflow as tf"),
    "prompts": AT_THE_PROMPT,
    "indented windows prompts": textwrap.indent(AT_THE_PROMPT, "    ").replace("\n", "\r\n"),
    "prompts from a web page": AT_THE_PROMPT.replace(" ", "\u00a0"),
    "prompts under a banner": "$ python3\nPython 3.6.5 (default)\n[GCC] on linux\n" + AT_THE_PROMPT,
    "code and then prompts": "n = tf.constant(42)\n\n>>> int(tf.Session().run(n))\n42\n",
    "ipython": IN_IPYTHON,
    "example in a docstring": '"""Use:\n\n>>> double(1)\n2\n"""\n' + CLEAN,
}


def output_of(text, capsys):
    assert run_program(text, ["pasted.py"]).error is None
    return capsys.readouterr().out


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_output(form, capsys):
    assert output_of(FORMS[form], capsys) == "42\n"


def test_python_prompt_echoes_every_expression(capsys):
    text = ">>> for n in 'ab':\n...     n\n...\n'a'\n'b'\n>>> None\n>>> _ * 2\n'bb'\n"
    assert output_of(text, capsys) == "'a'\n'b'\n'bb'\n"


def test_ipython_prompt_echoes_only_a_final_expression(capsys):
    text = "In [1]: 1\n   ...: 2\nOut[1]: 2\n\nIn [2]: for n in 'ab':\n   ...:     n\n"
    assert output_of(text, capsys) == "2\n"


def test_script_echoes_nothing(capsys):
    assert output_of("1 + 1\n", capsys) == ""


def test_dots_in_abbreviated_output_are_no_prompt(capsys):
    assert output_of(">>> print(1)\n[[0]\n ...\n... 5]]\n", capsys) == "1\n"


def test_valid_program_keeps_the_odd_spaces_in_its_strings(capsys):
    assert output_of("print('1\u00a0km')", capsys) == "1\u00a0km\n"


def test_errors_keep_the_line_numbers_of_the_paste():
    error = run_program(">>> 1\n1\n>>> 1 / 0\n", ["pasted.py"]).error
    assert error.__traceback__.tb_lineno == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name = \u201cW\u201d", "typographic quotes"),
        ("%matplotlib inline", "IPython command"),
        (">>> x = 1\nprint(x)", "has no prompt"),
        (">>> if True:\n    x = 1", "indented block"),
    ],
)
def test_what_cannot_run_names_its_cause(text, cause):
    error = run_program(text, ["pasted.py"]).error
    assert cause in "\n".join([str(error), *getattr(error, "__notes__", [])])


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("x = 3\nprint x", "3\n"),
        ("if True:\n    print 'loss: %.1f' % 1.0", "loss: 1.0\n"),
        (">>> print 1, 2\n1 2", "1 2\n"),
        ("print [1, 2]", "[1, 2]\n"),
        ("print (1) + 2, 'a' ; print 3", "3 a\n3\n"),
        ("print 1,\nprint 2\nprint", "1 2\n\n"),
        ("print(list(xrange(2)), 5)", "[0, 1] 5\n"),
        ("print(sorted({1: 2}.iteritems()))", "[(1, 2)]\n"),
        ("try:\n    {}[4]\nexcept KeyError, e:\n    print e", "4\n"),
    ],
)
def test_python_2_runs_and_says_that_it_was_translated(text, printed, capsys):
    assert run_program(text, ["pasted.py"]).error is None
    out, err = capsys.readouterr()
    assert out == printed
    assert "translated" in err


def test_python_2_keeps_its_line_numbers(capsys):
    error = run_program("print 1\n\nprint {}['a']", ["pasted.py"]).error
    assert error.__traceback__.tb_lineno == 3


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("print 7 / 2, -7 / 2, 7.0 / 2, 7 / 2., True / 2", "3 -4 3.5 3.5 0\n"),
        ("print np.arange(4) / 2, [1, 3] / np.int8(2), np.ones(1) / 2", "[0 0 1 1] [0 1] [0.5]\n"),
        ("print np.divide(7, 2), np.divide(7.0, 2)", "3 3.5\n"),
        ("x = tf.constant(7)\nprint tf.Session().run([x / 2, 15 / x])", "[3, 2]\n"),
        ("print tf.Session().run(tf.constant(7.0) / 2)", "3.5\n"),
        ("print tf.zeros([7]).shape[0] / 2", "3\n"),
        ("n = 7\nn /= 2\nprint n", "3\n"),
        ("a = b = np.array([7, 9])\na /= 2\na[1:] /= 3\nprint b", "[3 1]\n"),
        ("keys, d = [0, 1], [7, 9]\nd[keys.pop()] /= 2\nprint d, keys", "[7, 4] [0]\n"),
        ("class A:\n  n = 7\n  def f(self): self.n /= 2; return self.n\nprint A().f()", "3\n"),
        ("class A:\n  def __div__(self, x): return 'div'\nprint A() / 2", "div\n"),
        ("from __future__ import division\nn = 7\nn /= 2\nprint n, 7 / 2", "3.5 3.5\n"),
        ("print(7 / 2)", "3.5\n"),
    ],
)
def test_python_2_divides_as_it_did(text, printed, capsys):
    assert output_of(text, capsys) == printed


def test_an_op_from_python_2s_division_quotes_its_line():
    text = "x = tf.constant(7)\nhalf = x / 2\nprint tf.Session().run(half)"
    (half,) = run_program(text, ["pasted.py"]).recording.runs[0].request.elements
    assert (half.op.origin.text, python_name(half.op)) == ("half = x / 2", "half")


def test_an_edited_translation_still_divides_as_python_2(capsys):
    original = "print 7 / 2\n"
    output_of(original, capsys)
    edited = "".join(linecache.getlines("pasted.py")).replace("7", "9")
    assert output_of(with_same_division(edited, original), capsys) == "4\n"
    assert with_same_division("print(9 / 2)\n", "print(7 / 2)\n") == "print(9 / 2)\n"


def test_own_xrange_is_not_taken_for_python_2(capsys):
    run_program("xrange = range\nprint(list(xrange(1)))", ["pasted.py"])
    assert capsys.readouterr() == ("[0]\n", "")


def test_numbers_print_as_their_author_saw_them(capsys):
    text = "print(tf.Session().run([tf.constant(42), tf.constant(np.pi)]))"
    assert output_of(text, capsys) == "[42, 3.1415927]\n"
    assert repr(np.int32(42)) == "np.int32(42)"
