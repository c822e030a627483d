"""The graph engine: it builds a dataflow graph, and runs it with state.

It needs only NumPy. `minigraph.tf` is a library on top of it, and everything else observes it.
For the same ideas in one short file, read `minigraph/small_engine.py` first.

A program that uses nothing but the engine:

    >>> from minigraph.engine.graph.graph import Graph
    >>> from minigraph.engine.ops.arithmetic import ADD
    >>> from minigraph.engine.ops.variables import ASSIGN, VARIABLE
    >>> from minigraph.engine.runtime.session import Session
    >>> from minigraph.engine.values.dtypes import int32
    >>> graph = Graph()
    >>> (count,) = graph.apply(VARIABLE, dtype=int32, shape=()).outputs
    >>> (start,) = graph.apply(ASSIGN, count, 0, validate_shape=True).outputs
    >>> (total,) = graph.apply(ADD, count, 5).outputs
    >>> (step,) = graph.apply(ASSIGN, count, total, validate_shape=True).outputs
    >>> session = Session(graph=graph)
    >>> [int(session.run(tensor)) for tensor in (start, step, step)]
    [0, 5, 10]

Building computes nothing. Each run fires only the ops that its fetches need, in any order that the
edges allow. The session keeps the variable's buffer from one run to the next.

The folders, from the bottom up. Each imports only from those listed before it.

    values/     What flows along an edge, and the state that outlives a run: dtypes, shapes,
                buffers, variables, queues and iterators. Start at `buffers.py`.
    ops/        What each type of op means. An `OpType` declares its shape rule, its kernel, and
                its effect: whether it allocates, shares or overwrites a buffer. Start at
                `op_def.py`.
    graph/      What a program is: operations, the tensors between them, and their loops and
                branches. Start at `nodes.py`, and then read `builder.py`.
    optimizer/  Rewrites of a graph, such as constant folding. A run uses them only on request.
                Start at `grappler.py`.
    runtime/    How a graph is run. Start at `executor.py`.

One call of `session.run` passes through these files of `runtime/`:

    request.py   checks the fetches and the feeds.
    plan.py      keeps only the ops that the fetches need.
    executor.py  lists the ops that are ready. Its `step` fires the one that it is told to.
    session.py   chooses the next op, takes turns with other threads, and waits on queues.
    events.py    tells any observer what happened. `recorder.py` is one such observer.

There is one executor. Running, replaying and searching differ only in who chooses the next op.
"""
