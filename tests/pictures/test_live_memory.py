"""`mg.memory`, on NumPy. tests/course/today has PyTorch and JAX."""

import subprocess
import sys
import tracemalloc
from collections import UserDict
from dataclasses import dataclass, field
from functools import partial
from random import Random
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest

import minigraph as mg
from minigraph.analysis.live.walk import walk
from minigraph.pictures.presenters.memory.live_memory import live_memory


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


class Plain:
    def __init__(self, **attributes):
        vars(self).update(attributes)


class Slotted:
    __slots__ = ("unset", "x")

    def __init__(self, x):
        self.x = x


@dataclass
class HalfSet:
    x: object
    later: object = field(init=False)


def in_an_object_array(a):
    holder = np.empty(1, object)
    holder[0] = a
    return holder


HOLDERS = {
    "attribute": lambda a: Plain(inner=Plain(x=a)),
    "slot": Slotted,
    "unset field": HalfSet,
    "namespace": lambda a: SimpleNamespace(x=a),
    "class attribute": lambda a: type("Shared", (), {"x": [a]})(),
    "closure": lambda a: lambda: a,
    "default": lambda a: lambda x=a: x,
    "bound method": lambda a: Plain(x=a).__init__,
    "set": lambda a: {Plain(x=a)},
    "key": lambda a: {Plain(x=a): 1},
    "user dict": lambda a: UserDict(x=a),
    "object array": in_an_object_array,
    "mask": lambda a: np.ma.masked_array(np.ones(2), mask=a),
}


@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_sharing_is_found_wherever_the_array_is_kept(hold):
    a = np.array([True, False])
    shown = lines(a=a, holder=hold(a))
    assert sum(line.endswith("-> buffer 1") for line in shown) == 1
    assert "Not looked into" not in shown[-1]


@pytest.mark.parametrize("hide", [iter, memoryview, lambda a: partial(print, a)])
def test_what_cannot_be_looked_into_is_named(hide):
    a = np.ones(2)
    assert lines(a=a, kept=[a.copy(), hide(a)])[-1] == (
        "Each of the 2 arrays seen has a buffer of its own. Not looked into: kept[1]."
    )


def test_a_walk_that_reaches_its_limit_names_what_it_left():
    found = walk("kept", [[np.ones(1)], [0] * 50], max_objects=10)
    assert [x.path for x in found.arrays + found.unopened] == ["kept[0][0]", "kept[1]"]


def test_keys_that_print_alike_are_two_entries():
    a = np.ones(1)
    assert lines(d={float("nan"): a, float("nan"): a})[-1] == "The 2 arrays are on one buffer."


def test_one_container_stored_twice_is_shown_twice():
    state = {"w": np.ones(1)}
    assert lines(history=[state, state])[1] == "history[1]['w'] -> buffer 1"


def test_looking_runs_none_of_the_users_code():
    class Touchy(dict):
        def refuse(self, *_):
            raise AssertionError

        __getattribute__ = __repr__ = __iter__ = __len__ = items = refuse
        lazy = property(refuse)

    assert lines(t=Touchy(w=np.ones(1))) == ["t['w'] -> buffer 1 holding [1]"]


def test_arrays_that_share_are_drawn_first():
    kept = [np.array(n) for n in range(30)]
    assert "kept[25] -> buffer 1" in lines(a=kept[25], kept=kept)


def test_a_large_array_is_not_copied():
    data = np.zeros((5000, 5000), np.float32)
    lines(warm_up=np.ones(1))
    tracemalloc.start()
    shown = lines(data=data, batch=data[64:4000], column=data[:, 7], flat=data.ravel()[1:])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [line.split(" of ")[0] for line in shown[1:4]] == [
        "batch -> [64:4000]",
        "column -> [:, 7]",
        "flat -> flat[1:25000000]",
    ]
    assert peak < data.nbytes / 20


def test_parts_of_one_matrix_have_different_outlines_and_no_label_is_among_the_arrows():
    m = np.arange(16).reshape(4, 4)
    svg = ElementTree.fromstring(mg.memory(row=m[0], column=m[:, 0], block=m[:2, :2])._svg())
    holders = [x for x in svg.iter() if "holder" in x.get("class", "")]
    assert len({holder.get("class") for holder in holders}) == 3
    assert len({holder.find("*[@class='part']").get("x") for holder in holders}) == 3
    for holder in holders:
        box, label = (holder.find(f"*[@class='{name}']") for name in ("slot", "part-name"))
        assert float(label.get("x")) < float(box.get("x")) + float(box.get("width"))


def test_a_column_of_a_long_matrix_is_outlined_in_its_own_column_only():
    memory, _ = live_memory({"column": np.zeros((50, 3))[:, 1]})
    assert memory.shelves[0].holders[0].cells == {(row, 1) for row in range(4)}
