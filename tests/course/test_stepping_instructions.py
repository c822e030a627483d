"""Follows each lesson's stepping instructions, on the picture that the lesson's own cells make."""

import ast
import base64
import gzip
import json
import linecache
import re
from functools import cache
from html import unescape

import pytest

from minigraph.course import material

INSTRUCTION = re.compile(
    r"(^|[.:,)] |and )[Ss]tep (through|to|on|from|with|until|back)\b"
    r"|[Pp]ress \*\*(→|←|Home|End)|find the (step at|op that)"
)
# (lesson, words of the instruction): (where the picture's cell is, counting from the instruction;
# what the student is told to look for, as parts of the sentences that → shows, in order)
INSTRUCTIONS = {
    ("00", "press ← and →"): (1, ["counter and 3 items in queue share one buffer"]),
    ("01", "`.at(0)` opens it"): (1, ["tf.add(a, b)", "tf.multiply(total, 6)"]),
    ("02", "When does `W` get its box?"): (1, ["W.initializer copies", "to W, in place"]),
    ("02", "`W/read` fires *before* `bump`"): (1, ["W/read passes on", "to W, in place"]),
    ("03", "one run of `double`"): (1, ["tf.add(x, x)", "The run returns 6"]),
    ("03", "`gated` waits for both"): (-1, ["tf.add(x, x)", "adds 1 to calls", "tf.identity("]),
    ("04", "has filled and emptied"): (1, ["puts (7, 0.5)", "puts (9, 2.5)", "returns [9, 2.5]"]),
    ("04", "find the op that is stuck"): (1, ["is blocked: queue holds 3 of 3"]),
    ("05", "When does it stop being 2?"): (1, ["puts 2 in the queue", "it now holds 3 too"]),
    ("05", "then ask for the cause"): (-1, ["the buffer that count and history[0] share"]),
    ("06", "which names the write reaches"): (1, ["the buffer that a and sliced share"]),
    ("06", "in a box of its own"): (1, ["count + 0 adds 2 and 0, giving 2, on a new buffer"]),
    ("06", "the arrow of `counter`"): (-1, ["on a new buffer, so 1 item in queue keeps the old"]),
    ("07", "each of the two additions"): (1, ["adds 1000 and 10", "adds 1000 and 20"]),
    ("08", "buffer fill up"): (1, [f"at index {i} of table, in place" for i in range(6)]),
    ("08", "the addition fires"): (-1, ["table + 0 adds"]),
    ("08", "then ask for the cause"): (1, ["np.append(squares, i * i) writes into none"]),
    ("09", "Look for a red read"): (1, ["Too early"]),
    ("09", "the failing schedule"): (2, ["out of", "into a slice of"]),
    ("10", "without waiting for `won`"): (-1, ["adds 1 to wins", "adds 1 to losses", "tf.cond("]),
    ("10", "is marked **dead**"): (-1, ["losses.assign_add(1) does not run"]),
    ("10", "from its Switch to the Merge"): (-1, ["Switch", "does not run", "one live input"]),
    ("11", "the fetch of `w` points to"): (1, ["w is fetched", "fetch of w shares that buffer"]),
    ("11", "then ask for the cause"): (-1, ["the buffer that weight and saved share"]),
    ("12", "a chain of dashed"): (1, ["adds 100 to balance", "balance * 2", "adds 1 to visits"]),
    ("13", "one rewrite at a time"): (1, ["per_hour becomes a Const", "billed is removed"]),
    ("13", "No step fires `score + 0`"): (-1, ["score and 1 item in history share one buffer"]),
    ("14", "Watch the iterator"): (-1, ['"cat.png" and "cat"', '"dog.png" and "dog"']),
    ("14", "a **torn read**"): (-1, ["adds 1 to mean/count", "divides 10 by 2", "adds 30 to mean"]),
    ("15", "count the boxes"): (1, ["counter and 3 items in queue share one buffer"]),
    ("15", "follow the dead tokens"): (1, ["does not run: its branch was not taken"]),
    ("18", "find the line that writes"): (1, ["optimizer.step() writes into the buffer that"]),
}
ABSENT = {
    ("01", "`.at(0)` opens it"): "tf.multiply(a, b)",
    ("03", "one run of `double`"): "adds 1 to calls",
    ("13", "No step fires `score + 0`"): "score + 0",
}


@cache
def notebooks():
    return {path.name[:2]: material.read(path).cells for path in material.notebook_paths()}


def instructions_in(lesson):
    """Yield the cell number and the text of each paragraph that tells the student to step."""
    for number, cell in enumerate(notebooks()[lesson]):
        paragraphs = cell.source.split("\n\n") if cell.cell_type == "markdown" else []
        yield from ((number, x) for x in paragraphs if INSTRUCTION.search(x) or "← and →" in x)


def result_of_cell(lesson, last):
    """Run the lesson's code up to a cell, and return that cell's result."""
    names = {"__name__": "__main__"}
    for number, cell in enumerate(notebooks()[lesson][: last + 1]):
        only_shows = cell.source.startswith(("mg.", "%")) and number != last
        if cell.cell_type != "code" or only_shows:
            continue
        file = f"<lesson {lesson}, cell {number}>"
        linecache.cache[file] = 0, None, cell.source.splitlines(keepends=True), file
        tree = ast.parse(cell.source)
        result = tree.body.pop().value if number == last else None
        exec(compile(tree, file, "exec"), names)
    return eval(compile(ast.Expression(result), file, "eval"), names)


def sentences_shown(result, every_node):
    """Return the sentences that Home and then → show, from the data that the viewer gets."""
    packed = re.search(r'data-parcel="([^"]+)"', result._repr_html_())[1]
    parcel = json.loads(gzip.decompress(base64.b64decode(packed)))
    # A table of results opens its first row. In a comparison, the lessons step through the fix.
    picture = parcel["pictures"][0 if parcel["oneAtATime"] else -1]
    if picture["kind"] == "rewrites":
        shown = [step["sentence"] for step in picture["steps"]]
    else:
        track = picture["tracks"]["sentence"]
        shown = [markup for step, markup in track if every_node or step in picture["stops"]["op"]]
    return [unescape(re.sub("<[^>]*>", "", markup)) for markup in shown]


def test_every_stepping_instruction_is_listed():
    unlisted = [
        paragraph
        for lesson in notebooks()
        for _, paragraph in instructions_in(lesson)
        if not any(key == lesson and words in paragraph for key, words in INSTRUCTIONS)
    ]
    assert unlisted == []


@pytest.mark.parametrize(
    ("lesson", "words"),
    # Lesson 09 first searches thousands of results, and lesson 18 loads PyTorch.
    [
        pytest.param(*key, marks=[pytest.mark.slow] if key[0] in ("09", "18") else [])
        for key in INSTRUCTIONS
    ],
)
def test_stepping_shows_what_the_lesson_says(lesson, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if lesson == "18":
        pytest.importorskip("torch")
    ((number, paragraph),) = (x for x in instructions_in(lesson) if words in x[1])
    offset, wanted = INSTRUCTIONS[lesson, words]
    result = result_of_cell(lesson, number + offset)
    sentences = sentences_shown(result, every_node="**every node**" in paragraph)
    remaining = iter(sentences)
    for part in wanted:
        assert any(part in sentence for sentence in remaining), (part, sentences)
    if absent := ABSENT.get((lesson, words)):
        assert not any(absent in sentence for sentence in sentences)
