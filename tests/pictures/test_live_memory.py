"""`mg.memory`, on NumPy. tests/course/today has PyTorch and JAX."""

import subprocess
import sys
from dataclasses import dataclass
from random import Random

import numpy as np
import pytest

import minigraph as mg


def lines(**values):
    return [" ".join(line.split()) for line in repr(mg.memory(**values)).splitlines()]


def test_views_point_at_their_parts_and_a_copy_at_its_own_buffer():
    a = np.arange(6).reshape(2, 3)
    assert lines(a=a, turned=a.T, column=a[:, 1], row=a[1], ends=a[:, ::2], copy=a.copy()) == [
        "a -> buffer 1 holding [0 1 2; 3 4 5]",
        "turned -> buffer 1",
        "column -> [:, 1] of buffer 1",
        "row -> [1] of buffer 1",
        "ends -> [:, 0:3:2] of buffer 1",
        "copy -> buffer 2 holding [0 1 2; 3 4 5]",
        "The 6 arrays are on 2 buffers.",
    ]


@pytest.mark.parametrize("seed", range(60))
def test_the_index_shown_picks_what_the_view_has(seed):
    random = Random(seed)
    whole = np.arange(24).reshape(random.choice([(24,), (4, 6), (2, 3, 4)])).copy()
    steps = [1, 2, 3, -1, -2]
    view = whole[tuple(slice(random.randrange(n), None, random.choice(steps)) for n in whole.shape)]
    index = lines(whole=whole, view=view.T)[1].removeprefix("view -> ").partition(" of ")[0]
    picked = whole if index == "buffer 1" else eval(f"whole{index}")
    assert sorted(np.ravel(picked)) == sorted(view.ravel())


def test_odd_layouts():
    by_columns = np.asfortranarray([[1, 2], [3, 4]])
    assert lines(row=by_columns[0]) == ["row -> [0:3:2] of buffer 1 holding [1 3 2 4]"]
    square = np.eye(2, dtype=np.int32)
    assert lines(d=square.diagonal()) == ["d -> 2 elements of buffer 1 holding [1 0; 0 1]"]
    assert lines(a=square, b=square[1].view(np.uint8))[1] == "b -> [1] of buffer 1"
    assert lines(a=square, b=np.broadcast_to(square[0], (9, 2)))[1] == "b -> [0] of buffer 1"


def test_it_looks_inside_containers_even_those_that_hold_themselves():
    @dataclass
    class Batch:
        x: object

    a = np.array(7)
    kept = {"list": [a, (a,)], "batch": Batch(a), "epoch": 3}
    kept["itself"] = kept
    labels = [line.split()[0] for line in lines(kept=kept)[:-1]]
    assert labels == ["kept['list'][0]", "kept['list'][1][0]", "kept['batch'].x"]


def test_the_summary_counts_what_there_is_no_room_for():
    kept = [np.array(n) for n in range(30)]
    assert lines(kept=kept)[-1] == "Each of the 30 arrays has a buffer of its own."
    assert lines(kept=[*kept, kept[20]])[-2:] == [
        "and 21 more in kept",
        "The 31 arrays are on 30 buffers.",
    ]


def test_what_is_no_array_is_said_to_be_none():
    assert lines(a=None, b=[1.5], c="text", d=np.empty(0), e=[]) == [
        "a None",
        "c no array seen in this str",
        "d no elements",
        "e no array seen in this list",
        "b[0] the number 1.5",
    ]


def test_it_shows_the_moment_of_the_call():
    a = np.array([1])
    picture = mg.memory(a=a)
    a += 1
    assert repr(picture) == "a -> buffer 1 holding [1]"


def test_a_key_stays_text(tmp_path):
    mg.memory(d={"<b>": np.ones(1)}).save(tmp_path / "memory.svg")
    assert "<b>" not in (tmp_path / "memory.svg").read_text(encoding="utf-8")


def test_a_value_needs_a_name():
    with pytest.raises(TypeError, match="a=a"):
        mg.memory(np.ones(1))


def test_it_imports_no_framework():
    program = "import minigraph as mg, numpy, sys; mg.memory(a=numpy.ones(1)); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"torch", "jax"} & set(loaded)
