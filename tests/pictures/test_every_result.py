"""Every result on a card has a button that opens it in a stepper."""

import re

import minigraph as mg
from minigraph import tf


def pictures_linked(card):
    return set(re.findall(r'data-picture="(\d+)"', card._repr_html_()))


def test_each_result_of_a_race_can_be_stepped_through():
    total, session = tf.Variable(1), tf.Session()
    with tf.control_dependencies([total.assign(total * 3 + n) for n in (0, 1, 5)]):
        final = total + 0
    session.run(total.initializer)
    found = mg.explore(session, final)
    with mg.watch() as recording:
        session.run(final)
    assert len(found.outcomes) >= 13
    assert len(pictures_linked(found)) == len(found.outcomes)
    assert len(pictures_linked(mg.explain(recording))) == len(found.outcomes)
