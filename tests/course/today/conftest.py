"""The lessons' claims about TensorFlow 2 run apart, in an environment that has it."""

from importlib import import_module

import pytest


@pytest.fixture
def tensorflow():
    return import_module("tensorflow")


def pytest_itemcollected(item):
    if "tensorflow" in item.fixturenames:
        item.add_marker(pytest.mark.tensorflow2)
