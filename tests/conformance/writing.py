"""The parts from which families of random programs write their source text."""


def family(mark="generated"):
    """Mark `f(rng)`, which returns the body of a program `(tf)` as text.

    `mark` is the decorator that each program gets. The body can use `np`, `os`, `tempfile` and
    everything in running.py.
    """

    def decorate(f):
        f.mark = mark
        return f

    return decorate


def options(rng, chance=0.4, **choices):
    """Some keyword arguments, as text like ", axis=0, name='a'". A choice is pasted as source."""
    chosen = [name for name in choices if rng.random() < chance]
    return "".join(f", {name}={rng.choice(choices[name])}" for name in chosen)


def numbers(rng, shape, values=(-2.0, -1.25, -0.5, 0.25, 0.75, 1.0, 1.5, 3.0)):
    """A nested list with this shape, filled from `values`."""
    if not shape:
        return rng.choice(values)
    return [numbers(rng, shape[1:], values) for _ in range(shape[0])]


def tensor(rng, shape, value, dtype="tf.float32", least_known="nothing"):
    """An expression for a tensor with this value: a constant, or a placeholder that is fed.

    The placeholder may hide its sizes or its rank. `least_known` is "nothing", "rank" or
    "row", which hides only the first size. The program must have a dict called `feeds`.
    """
    shape = list(shape)
    declared = [shape, [None, *shape[1:]][: len(shape)], [None] * len(shape), None, None]
    declared = declared[: {"row": 2, "rank": 3, "nothing": 5}[least_known]]
    if rng.random() < 0.2:
        return f"tf.constant({value}, {dtype})"
    return f"fed(tf, feeds, {value}, {dtype}, {rng.choice(declared)})"


def floats(rng, shape, least_known="nothing"):
    """An expression for a float32 tensor of arbitrary numbers."""
    return tensor(rng, shape, numbers(rng, shape), least_known=least_known)


def nested(rng, expression):
    """The expression of one float32 tensor, built inside zero, one or two control flow ops."""
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        expression = f"{rng.choice(['in_cond', 'in_loop'])}(tf, lambda: {expression})"
    return expression
