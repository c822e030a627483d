"""Random ops. A draw depends on the seed, the run and the iteration, never on the schedule."""

from __future__ import annotations  # so that np.random is loaded only by the first draw

from collections.abc import Callable
from typing import Any

import numpy as np

from minigraph.engine.ops import axes
from minigraph.engine.ops.op_def import Effect, KernelContext, OpType, Role, Spec, like_first
from minigraph.engine.values import shapes
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.dtypes import DType
from minigraph.engine.values.errors import InvalidArgumentError, teaching
from minigraph.engine.values.resources import Resource


class RandomStream(Resource):
    """The state of one random op: how many runs have drawn from it."""

    runs = 0
    last_run = 0

    def generator(
        self, context: KernelContext, seed: tuple[int, int] | None
    ) -> np.random.RandomState:
        if context.run != self.last_run:
            self.runs, self.last_run = self.runs + 1, context.run
        start = context.state.seed_for(self.name, seed)
        iterations = [iteration for _, iteration in context.tag]
        # Unlike a Generator, a RandomState gives the same numbers in every release of NumPy.
        return np.random.RandomState(np.random.PCG64([start, self.runs, *iterations]))

    def save(self) -> tuple[Any, ...]:
        return self.runs, self.last_run

    def restore(self, saved: tuple[Any, ...]) -> None:
        self.runs, self.last_run = saved


def _random(
    name: str, takes: str, infer: Callable[..., Spec], draw: Callable[..., Any], does: str
) -> OpType:
    """Declare a random op. `draw` takes a NumPy generator, and then the op's inputs."""

    def kernel(
        context: KernelContext, *values: Value, seed: tuple[int, int] | None, **attrs: Any
    ) -> Any:
        stream = context.state.open(context.name, RandomStream)
        return draw(stream.generator(context, seed), *values, **attrs)

    sentence = f"{does}, again in each run: {{out}}."
    return OpType(
        name, takes, infer, kernel, Effect.ALLOCATES, sentence, Role.RANDOM,
        recheck=True, needs_context=True,
    )  # fmt: skip


def _shaped(shape: Spec, *_: Spec, dtype: DType, seed: object) -> Spec:
    return Spec(dtype, axes.sizes(shape))


def _uniform(rng: np.random.RandomState, shape: Value, dtype: DType) -> Any:
    """Draw from [0, 1) in multiples of the dtype's precision, so that nothing rounds up to 1."""
    precision = float(np.finfo(dtype.numpy).eps)
    return np.floor(rng.random_sample(shape.tolist()) / precision) * precision


def _uniform_int(
    rng: np.random.RandomState, shape: Value, low: Value, high: Value, dtype: DType
) -> Any:
    if low >= high:
        what = f"Need minval < maxval, got {low} >= {high}"
        raise InvalidArgumentError.saying(what, "maxval itself is never drawn.")
    return rng.randint(int(low), int(high), shape.tolist(), np.int64)


def _normal(rng: np.random.RandomState, shape: Value, dtype: DType) -> Any:
    return rng.standard_normal(shape.tolist())


def _truncated_normal(rng: np.random.RandomState, shape: Value, dtype: DType) -> Value:
    drawn = np.array(_normal(rng, shape, dtype))
    while (far := np.abs(drawn) >= 2).any():
        drawn[far] = rng.standard_normal(far.sum())
    return drawn


def _shuffle(rng: np.random.RandomState, value: Value) -> Value:
    return value[rng.permutation(len(value))] if value.ndim else value


def _multinomial_rule(logits: Spec, count: Spec, dtype: DType, seed: object) -> Spec:
    rows, classes = shapes.with_rank(logits.shape, 2)
    if classes == 0:
        raise ValueError(teaching("num_classes should be positive", "There is nothing to draw."))
    return Spec(dtype, axes.checked((rows, axes.number(count))))


def _multinomial(rng: np.random.RandomState, logits: Value, count: Value, dtype: DType) -> Value:
    odds = np.exp(logits.astype(np.float64) - logits.max(axis=1, keepdims=True)).cumsum(axis=1)
    drawn = [np.searchsorted(row, rng.random_sample(int(count)) * row[-1]) for row in odds]
    return np.reshape(drawn, (len(logits), int(count)))


UNIFORM = _random("RandomUniform", "shape:index", _shaped, _uniform, "draws from 0 up to 1")
UNIFORM_INT = _random(
    "RandomUniformInt",
    "shape:index minval:T maxval:T",
    _shaped,
    _uniform_int,
    "draws whole numbers from {1} up to {2}",
)
NORMAL = _random(
    "RandomStandardNormal", "shape:index", _shaped, _normal, "draws from a normal distribution"
)
TRUNCATED_NORMAL = _random(
    "TruncatedNormal",
    "shape:index",
    _shaped,
    _truncated_normal,
    "draws from a truncated normal distribution",
)
SHUFFLE = _random("RandomShuffle", "value", like_first, _shuffle, "shuffles the rows of {0}")
MULTINOMIAL = _random(
    "Multinomial",
    "logits num_samples:int32",
    _multinomial_rule,
    _multinomial,
    "draws classes with the log-odds {0}",
)
