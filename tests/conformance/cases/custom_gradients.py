"""Gradient rules that a program brings: custom_gradient, RegisterGradient and overrides."""

import uuid

from conformance import case
from running import evaluate


@case()
def custom_gradient_mends_an_overflow(tf):
    """The function's own rule stands in for the ops that it is made of."""

    def naive(x):
        return tf.log(1 + tf.exp(x))

    @tf.custom_gradient
    def careful(x):
        return naive(x), lambda dy: dy * tf.sigmoid(x)

    x = tf.constant([0.0, 100.0])
    y = careful(x)
    slopes = tf.gradients(naive(x), x) + tf.gradients(y, x)
    return y.name, str(y.shape), evaluate(tf, [y, slopes, tf.gradients(slopes[1], x)])


@case()
def custom_gradient_takes_and_gives_several_tensors(tf):
    """An unused result sends back zeros, and None cuts an argument off."""

    @tf.custom_gradient
    def both(a, b):
        return [a + b, a * b], lambda d_sum, d_product: (d_sum * 10 + d_product, None)

    a, b = tf.constant(2.0), tf.constant(3.0)
    total, product = both(a, b)
    da, db = tf.gradients(total, [a, b])
    return db, evaluate(tf, [total, product, da, tf.gradients(total + product, a)])


@case(cause="none")
def custom_gradient_reverses_training(tf):
    """A variable of either kind can be the argument."""

    @tf.custom_gradient
    def reverse(x):
        return tf.identity(x), lambda dy: -dy

    weights = [tf.Variable(1.0), tf.Variable(2.0, use_resource=True)]
    step = tf.train.GradientDescentOptimizer(0.5).minimize(sum(reverse(w) for w in weights))
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(step)
        return sess.run(weights)


@case()
def custom_gradient_hides_what_its_function_captures(tf):
    """Only the arguments get a gradient."""
    scale, shift = tf.constant(3.0), tf.Variable(1.0, trainable=False)

    @tf.custom_gradient
    def scaled(x):
        return x * scale + shift, lambda dy: dy

    x = tf.constant(2.0)
    dx, *others = tf.gradients(scaled(x), [x, scale, shift])
    return evaluate(tf, dx), others


@case()
def custom_gradient_answers_for_the_variables_it_uses(tf):
    """The rule is handed them, and gives their gradients as a second result."""
    seen = []
    for is_resource in (False, True):
        w = tf.Variable(3.0, use_resource=is_resource)

        @tf.custom_gradient
        def weighted(x, w=w):
            return x * w, lambda dy, variables=None: (dy * 5, [dy * 7 for _ in variables])

        x = tf.constant(1.0)
        seen.append(evaluate(tf, tf.gradients(weighted(x), [x, w])))
    return seen


@case(says="grad_fn must accept a keyword argument 'variables'")
def custom_gradient_cannot_ignore_a_trainable_variable(tf):
    """The variable would silently stop learning."""
    w = tf.Variable(3.0)
    tf.custom_gradient(lambda x: (x * w, lambda dy: dy))(tf.constant(1.0))


@case(says="do not match num inputs")
def custom_gradient_gives_one_gradient_for_each_argument(tf):
    """The count is checked when the gradient is built."""

    @tf.custom_gradient
    def product(a, b):
        return a * b, lambda dy: dy

    x = tf.constant(2.0)
    tf.gradients(product(x, 3.0), x)


@case(says="keywords arguments only when eager execution is enabled")
def custom_gradient_takes_no_keywords(tf):
    """Every argument becomes a tensor, by position."""

    @tf.custom_gradient
    def scaled(x, by=2.0):
        return x * by, lambda dy: dy

    scaled(tf.constant(1.0), by=3.0)


@case()
def custom_gradient_behind_a_gather_gets_slices(tf):
    """A sparse gradient is still usable in arithmetic."""

    @tf.custom_gradient
    def halved(x):
        return tf.identity(x), lambda dy: tf.multiply(dy, 0.5)

    x = tf.constant([1.0, 2.0, 3.0])
    return evaluate(tf, tf.gradients(tf.gather(halved(x), [0, 0, 2]), x))


def register(tf, rule):
    """A name lasts as long as the process, so each rule gets a new one."""
    name = f"Rule{uuid.uuid4().hex}"
    tf.RegisterGradient(name)(rule)
    return name


@case()
def override_applies_to_ops_built_in_its_block(tf):
    """It matters where the op was built, and not where its gradient is asked for."""
    clipped = register(tf, lambda op, grad: tf.clip_by_value(grad, -1, 1))
    x = tf.constant([1.0, -2.0])
    before = tf.identity(x)
    with tf.get_default_graph().gradient_override_map({"Identity": clipped}):
        inside = tf.identity(x)
        early = tf.gradients(before * before, x)
    return evaluate(
        tf, [early, tf.gradients(inside * inside, x), tf.gradients(tf.identity(x) * 5, x)]
    )


@case()
def override_can_name_another_op_type(tf):
    """Blocks nest, and the inner one wins."""
    graph, x = tf.get_default_graph(), tf.constant([0.3, -1.7])
    with graph.gradient_override_map({"Sign": "Identity", "Round": "Identity"}):
        with graph.gradient_override_map({"Sign": "Neg"}):
            inner = [tf.sign(x), tf.round(x)]
        outer = tf.sign(x)
    return evaluate(tf, [tf.gradients(y, x) for y in [*inner, outer]])


@case()
def override_gives_py_func_a_gradient(tf):
    """The rule reads the op's inputs and outputs."""
    rule = register(tf, lambda op, grad: grad * 3 * op.outputs[0] / op.inputs[0])
    x = tf.constant([1.0, 2.0])
    with tf.get_default_graph().gradient_override_map({"PyFunc": rule}):
        cubed = tf.py_func(lambda v: v**3, [x], tf.float32)
    return evaluate(tf, tf.gradients(cubed, x))


@case(says="No gradient defined for operation")
def override_needs_a_registered_name(tf):
    """The name is looked up only when a gradient passes the op."""
    x = tf.constant(1.0)
    with tf.get_default_graph().gradient_override_map({"Square": "NeverRegistered"}):
        y = tf.square(x)
    tf.gradients(y, x)


@case(says="Registering two gradient with name")
def registering_cannot_replace_the_gradient_of_an_op_type(tf):
    """Relu has its rule already."""
    tf.RegisterGradient("Relu")(lambda op, grad: grad)


@case(says="op_type_map must be a dictionary")
def override_takes_names_and_not_functions(tf):
    """A rule must be registered, and then named."""
    with tf.get_default_graph().gradient_override_map({"Relu": lambda op, grad: grad}):
        pass


@case(says="Incompatible shapes between op input and calculated input gradient")
def own_gradient_must_have_the_shape_of_its_input(tf):
    """A rule's result does not broadcast."""
    rule = register(tf, lambda op, grad: tf.reduce_sum(grad))
    x = tf.constant([1.0, 2.0])
    with tf.get_default_graph().gradient_override_map({"Square": rule}):
        y = tf.square(x)
    tf.gradients(y, x)
