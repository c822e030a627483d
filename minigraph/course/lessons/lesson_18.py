"""The same traps in PyTorch and JAX. Neither is imported until a check needs it."""

from copy import deepcopy
from importlib import import_module
from typing import Any

import numpy as np

from minigraph.course.authoring import Lesson, expect, expect_equal
from minigraph.course.expectations import Failure

lesson = Lesson("18-in-pytorch-and-jax")

SECONDS = 60.0  # the first check may have to import its framework


@lesson.prediction(
    "The weight is 1 when `best` is taken, and 0.5 after the step. What does `best` hold then?",
    choices={
        "1.0": "That needs a copy. The dict is new, but the tensors in it are not.",
        "0.5": "`state_dict()` shares the model's buffers, and a step writes to them in place.",
    },
    right="0.5",
)
def weight_in_a_kept_state_dict() -> float:
    torch = import_module("torch")
    model = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.ones_(model.weight)
    best = model.state_dict()
    model(torch.ones(1)).backward()
    torch.optim.SGD(model.parameters(), lr=0.5).step()
    return float(best["weight"])


@lesson.prediction(
    "Which of `detached` and `cloned` change when `w` does?",
    choices={
        "neither": "`detach` cuts a tensor off from the gradients. It says nothing about memory.",
        "detached": "`detach` is a new tensor on the old buffer, like `tf.identity`.",
        "cloned": "A clone stays joined to `w` for gradients, but its buffer is its own.",
        "both": "One of the two does allocate.",
    },
    right="detached",
)
def detached_or_cloned() -> str:
    w = import_module("torch").ones(2, requires_grad=True)
    kept = {"detached": w.detach(), "cloned": w.clone()}
    w.data += 100
    return " ".join(name for name, tensor in kept.items() if tensor[0] > 1)


@lesson.prediction(
    "The three gradients are 1, 2 and 3. What is in `history`?",
    choices={
        "[1.0, 2.0, 3.0]": "That needs a new buffer at each step. `zero_` keeps the old one.",
        "[1.0, 3.0, 6.0]": "Gradients do add up, but here they are set to zero in between.",
        "[3.0, 3.0, 3.0]": "All three are `w.grad`, which is zeroed and added to in place.",
    },
    right="[3.0, 3.0, 3.0]",
)
def history_of_gradients() -> list[float]:
    w, history = import_module("torch").ones(1, requires_grad=True), []
    for x in 1.0, 2.0, 3.0:
        if w.grad is not None:
            w.grad.zero_()
        (w * x).backward()
        history.append(w.grad)
    return [float(gradient) for gradient in history]


@lesson.prediction(
    "What comes of `y.backward()` now?",
    choices={
        "a gradient of 1": "That is the gradient of `exp` at 0, but the saved 1 is gone.",
        "a gradient of 2": "The changed buffer would give that, if PyTorch counted no writes.",
        "an error": "The buffer's version is not the one that the forward pass noted.",
    },
    right="an error",
)
def backward_after_a_write() -> str:
    x = import_module("torch").zeros(1, requires_grad=True)
    y = x.exp()
    y += 1
    try:
        y.backward()
    except RuntimeError:
        return "an error"
    return f"a gradient of {float(x.grad):g}"


@lesson.prediction(
    "After three calls, how many items are in `seen`?",
    choices={
        "0": "The Python does run, when the function is traced.",
        "1": "The Python ran once, to build a graph. The calls ran the graph.",
        "3": "That is what you would get without `jit`.",
    },
    right="1",
)
def appends_under_jit() -> int:
    seen: list[Any] = []
    note = import_module("jax").jit(seen.append)
    for x in 1.0, 2.0, 3.0:
        note(x)
    return len(seen)


@lesson.prediction(
    "`prices` has gone from `[1, 2]` to `[10, 20]`. What does `bill(1.0)` give now?",
    choices={
        "3.0": "The graph holds the array that `prices` named when it was traced.",
        "30.0": "That needs Python to look the name up again, and no Python runs.",
    },
    right="3.0",
)
def bill_after_new_prices() -> float:
    jax = import_module("jax")
    prices = jax.numpy.array([1.0, 2.0])
    bill = jax.jit(lambda count: (prices * count).sum())
    bill(1.0)
    prices = prices * 10
    return float(bill(1.0))


@lesson.prediction(
    "Are the two rolls of three dice the same?",
    choices={
        "always": "A roll is a pure function of its key, and nothing changed the key.",
        "only by chance": "That needs state that changes at each roll, and JAX keeps none.",
    },
    right="always",
)
def rolls_with_one_key() -> str:
    random = import_module("jax").random
    keys = map(random.key, range(5))
    rolls = [{str(random.randint(key, (3,), 1, 7)) for _ in range(2)} for key in keys]
    return "always" if all(len(different) == 1 for different in rolls) else "only by chance"


@lesson.exercise(
    starter='''
        def snapshot_of(model):
            """Something for `model.load_state_dict` that brings back this moment."""
            return dict(model.state_dict())
    ''',
    solution="""
        def snapshot_of(model):
            return {name: tensor.clone() for name, tensor in model.state_dict().items()}
    """,
    wrong=[
        """
        def snapshot_of(model):
            return {name: tensor.detach() for name, tensor in model.state_dict().items()}
        """,
        """
        def snapshot_of(model):
            copies = {name: tensor.clone() for name, tensor in model.named_parameters()}
            return model.state_dict() | copies
        """,
    ],
    hints=[
        "Look at `mg.memory(model=model, kept=snapshot_of(model))`. No box should have two arrows.",
        "Each tensor of `model.state_dict()` needs a copy, and not only the parameters.",
    ],
    seconds=SECONDS,
)
def snapshot_of(answer: Any) -> None:
    torch = import_module("torch")
    model = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.BatchNorm1d(2))
    for number, tensor in enumerate(model.state_dict().values(), 3):
        tensor.fill_(number)
    before, kept = deepcopy(model.state_dict()), answer(model)
    for tensor in model.state_dict().values():
        tensor += 1
    model.load_state_dict(kept)
    for name, tensor in model.state_dict().items():
        what = f"after training and then loading your snapshot, `{name}`"
        expect_equal(tensor.tolist(), before[name].tolist(), what)


@lesson.exercise(
    starter='''
        def floored_softmax(scores, floor):
            """Probabilities, of which none is below `floor`."""
            chances = scores.softmax(0)
            chances[chances < floor] = floor
            return chances
    ''',
    solution="""
        def floored_softmax(scores, floor):
            return scores.softmax(0).clamp(min=floor)
    """,
    wrong=[
        """
        def floored_softmax(scores, floor):
            chances = scores.softmax(0)
            chances.data[chances < floor] = floor
            return chances
        """,
        """
        def floored_softmax(scores, floor):
            return scores.softmax(0).detach().clamp(min=floor)
        """,
    ],
    hints=[
        "The backward pass of `softmax` reads its output, and the starter writes there.",
        "Write to a copy, or use an op that allocates. `.data` hides a write from the counter.",
    ],
    seconds=SECONDS,
)
def floored_softmax(answer: Any) -> None:
    torch, random = import_module("torch"), np.random.default_rng(0)
    for size, floor in (3, 0.25), (4, 0.2), (6, 0.1):
        scores = torch.tensor(random.normal(size=size) * 2, requires_grad=True)
        weights = torch.tensor(random.normal(size=size))
        yours, ours = answer(scores, floor), scores.softmax(0).clamp(min=floor)
        expect_equal(yours.tolist(), ours.tolist(), f"with a floor of {floor}, your result")
        (wanted,) = torch.autograd.grad(ours, scores, weights)
        try:
            (got,) = torch.autograd.grad(yours, scores, weights)
        except RuntimeError as error:
            what = str(error).partition(":")[0]
            raise Failure(f"The numbers are right, but the backward pass fails: {what}") from None
        expect_equal(got.tolist(), wanted.tolist(), "the gradient")


@lesson.exercise(
    starter='''
        def running_total(total, amount):
            """The new total, and whether it is over 100."""
            total = total + amount
            if total > 100:
                return total, True
            return total, False
    ''',
    solution="""
        def running_total(total, amount):
            total = total + amount
            return total, total > 100
    """,
    wrong=[
        """
        def running_total(total, amount):
            return total + amount, total > 100
        """,
        """
        def running_total(total, amount):
            return total + amount, total + amount >= 100
        """,
    ],
    hints=["While it is traced, `total` has no number. Python's `if` needs one, and `>` does not."],
    seconds=SECONDS,
)
def running_total(answer: Any) -> None:
    jax = import_module("jax")
    for total, amount in (0, 7), (60, 40), (60, 41), (120, -30), (150, 5):
        try:
            got = [x.item() for x in jax.jit(answer)(total, amount)]
        except jax.errors.ConcretizationTypeError as error:
            name = type(error).__name__
            raise Failure(f"Python asked a tracer for its number, as `if` does: {name}.") from None
        wanted = [total + amount, total + amount > 100]
        expect_equal(got, wanted, f"under `jit`, `running_total({total}, {amount})`")


@lesson.exercise(
    starter='''
        def random_steps(key, steps):
            """A list of `steps` numbers, each drawn afresh from a normal distribution."""
            from jax import random

            return [random.normal(key) for _ in range(steps)]
    ''',
    solution="""
        def random_steps(key, steps):
            from jax import random

            return [random.normal(part) for part in random.split(key, steps)]
    """,
    wrong=[
        """
        def random_steps(key, steps):
            from jax import random

            return [random.normal(random.key(step)) for step in range(steps)]
        """,
        """
        def random_steps(key, steps):
            from jax import random

            return [random.normal(key) + step for step in range(steps)]
        """,
        """
        def random_steps(key, steps):
            return list(np.random.normal(size=steps))
        """,
    ],
    hints=["`random.split(key, steps)` gives that many new keys. Use each once."],
    seconds=SECONDS,
)
def random_steps(answer: Any) -> None:
    random = import_module("jax").random

    def walk(seed: int, steps: int) -> list[float]:
        return [float(x) for x in answer(random.key(seed), steps)]

    for steps in 1, 3, 8:
        expect_equal(len(walk(0, steps)), steps, "the number of steps")
    expect(len(set(walk(0, 8))) == 8, f"Some steps are the same: {np.round(walk(0, 8), 2)}.")
    expect(walk(1, 8) == walk(1, 8), "One key gives two different walks. Draw only from the key.")
    expect(not {*walk(1, 8)} & {*walk(2, 8)}, "Two different keys give some of the same steps.")
    sample = np.array([walk(seed, 8) for seed in range(30)])
    is_normal = abs(sample.mean()) < 0.3 and 0.75 < sample.std(axis=1, ddof=1).mean() < 1.25
    expect(is_normal, "The steps are not spread as `random.normal` would spread them.")
