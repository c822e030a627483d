"""What the recorded cases cannot show about datasets: large shuffles, and exploring."""

import pytest

import minigraph as mg
from minigraph import tf

Dataset = tf.data.Dataset


@pytest.mark.parametrize("size", [1, 255, 256, 257, 600, 1000, 1001])
def test_shuffle_gives_each_element_once_and_none_too_early(size):
    dataset = Dataset.range(1000).shuffle(size).batch(1000)
    order = tf.Session().run(dataset.make_one_shot_iterator().get_next()).tolist()
    assert sorted(order) == list(range(1000))
    assert all(element < place + size for place, element in enumerate(order))


def test_exploring_changes_no_shuffle_cache_or_random_draw():
    calls = tf.Variable(0.0, use_resource=True)
    dataset = Dataset.range(5).map(lambda _: calls.assign_add(1) + tf.random_uniform([], seed=1))
    iterator = dataset.cache().shuffle(3, seed=1).repeat().make_initializable_iterator()
    element = iterator.get_next()

    def read(look):
        session, seen = tf.Session(), []
        session.run([calls.initializer, iterator.initializer])
        for _ in range(12):
            if look:
                (outcome,) = mg.explore(session, element).outcomes
            seen.append(session.run(element))
            assert not look or outcome.value == seen[-1]
        return seen, session.run(calls)

    assert read(look=True) == read(look=False)


def test_replay_sees_a_borrowed_variable_as_it_was():
    scale = tf.Variable([1, 2, 3])
    iterator = Dataset.from_tensor_slices(scale).make_initializable_iterator()
    element, session = iterator.get_next(), tf.Session()
    session.run(scale.initializer)
    session.run(iterator.initializer)
    with tf.control_dependencies([scale.assign([7, 8, 9])]):
        later = iterator.get_next()
    assert [outcome.value for outcome in mg.explore(session, later).outcomes] == [7]
    assert session.run(element) == 1
