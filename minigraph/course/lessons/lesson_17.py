"""Lab: a model checker for schedules."""

from collections.abc import Collection
from copy import deepcopy
from dataclasses import replace
from functools import cache
from itertools import combinations
from random import Random

from minigraph import small_engine, tf
from minigraph.analysis.explore import explore
from minigraph.course.authoring import Lesson, expect, expect_equal
from minigraph.course.expectations import Failure, shown
from minigraph.course.stages.engine import CheckedEngine
from minigraph.course.stages.plain_graph import initialized, plain
from minigraph.course.stages.programs import SampleProgram, stateful_programs
from minigraph.course.stages.races import WORKERS, RacingWorkers, TooManyVisits, count_visits
from minigraph.course.stages.stage import open_problem, stage, try_each, trying
from minigraph.small_engine import Execution, Narrow, Task

lesson = Lesson("17-your-own-explorer")

MOST_TASKS = {"schedules": 7, "states": 11, "reduced": 20}  # in a program, for each kind of search
TARGET_VISITS = 1_200  # for all the open problem's races, added up
MOST_VISITS = 5_000  # the check stops the search of one race here


def _begun(program: SampleProgram) -> Execution:
    return small_engine.begin(*plain(*program.runs[0]))


@cache
def _programs(search: str) -> list[SampleProgram]:
    """Return programs small enough for this kind of search. All but the first few have a race."""
    programs = stateful_programs(("variables", "queues"), 300, longest=3)
    small = [x for x in programs if len(_begun(x).order) <= MOST_TASKS[search]]
    chosen = small[:3] + [x for x in small[3:] if len(_real_results(x)) > 1]
    return chosen[:: 1 + len(chosen) // 40]


@cache
def _real_results(program: SampleProgram) -> set[str]:
    fetches = program.runs[0]
    found = explore(initialized(fetches[0].graph), fetches, optimize=False).outcomes
    return {str([[] if x is None else x.tolist() for x in outcome.value]) for outcome in found}


def _expect_results(found: object, program: SampleProgram) -> None:
    real = _real_results(program)
    expect(isinstance(found, set | frozenset), f"The results should be a set, not {shown(found)}.")
    expect(found == real, f"You find {shown(found)}, and `mg.explore` finds {shown(real)}.")


def _keep_all(_: Execution, tasks: list[Task]) -> list[Task]:
    return tasks


@cache
def _our_count(program: SampleProgram, narrow: Narrow) -> int:
    return small_engine.visit_states(_begun(program), narrow)[1]


def _moments(program: SampleProgram) -> list[Execution]:
    """Return the execution after each step of a few random schedules."""
    moments = []
    for random in map(Random, range(6)):
        execution = _begun(program)
        while tasks := small_engine.ready_tasks(execution):
            moments.append(execution := small_engine.after(execution, random.choice(tasks)))
    return moments


@lesson.prediction(
    "Two deposits are eight nodes, and end in one of 3 results. How many schedules are there?",
    choices={
        "6": "That would count only the orders of the two reads and the two writes. The constants "
        "and the variable's own nodes can be in different places too.",
        "96": "Few of them differ in a way that matters. The rest of the lab uses that fact.",
        "40320": "That is 8!, every order of eight nodes. Edges rule out most of them.",
    },
    right="96",
)
def schedules_of_two_deposits() -> int:
    balance = tf.Variable(1000)
    deposits = balance.assign(balance + 10), balance.assign(balance + 20)
    return small_engine.every_schedule(small_engine.begin(*plain(*deposits))).total()


@stage(
    lesson,
    hints=[
        "`replace(execution, state=..., sent=..., fired=...)` copies it with new fields.",
        "A token in `sent` may be a buffer in `state`. Two `deepcopy` calls would separate them.",
    ],
    mistakes={
        "(execution.state, execution.sent)": "execution.state), deepcopy(execution.sent",
        "list(execution.fired)": "execution.fired",
        "deepcopy((": "map(dict, (",
    },
)
def fork_execution(engine: CheckedEngine) -> None:
    def attempt(program: SampleProgram) -> None:
        for execution in _moments(program)[::3]:
            before = small_engine.state_fingerprint(execution)
            copy = engine.fork_execution(execution)
            expect(
                isinstance(copy, Execution), f"It should return an Execution, not {shown(copy)}."
            )
            where = f"When the fired tasks are {[name for name, _ in execution.fired]}"
            is_complete = (
                copy.fired == execution.fired and copy.sent.keys() == execution.sent.keys()
            )
            expect(is_complete, f"{where}, your copy has other tasks in `fired` or `sent`.")
            for task, tokens in execution.sent.items():
                for name in (name for name, held in execution.state.items() if held is tokens[0]):
                    is_shared = copy.sent[task][0] is copy.state[name]
                    same = f"the token of `{task[0]}` is `state[{name!r}]` itself"
                    expect(is_shared, f"{where}, {same}. In your copy they are two objects.")
            is_alike = small_engine.state_fingerprint(copy) == before
            expect(is_alike, f"{where}, the copy does not hold and share what the original does.")
            while tasks := small_engine.ready_tasks(copy):
                small_engine.fire_task(copy, tasks[0])
            is_untouched = small_engine.state_fingerprint(execution) == before
            expect(is_untouched, f"{where}, running the copy to its end changed the original.")
            result = str(small_engine.results(copy))
            expect(
                result in _real_results(program), f"{where}, the copy ends in {result}, wrongly."
            )

    try_each(engine, _programs("states"), attempt)


@stage(
    lesson,
    hints=[
        "With no ready task, there is one schedule: `Counter([str(results(execution))])`.",
        "Otherwise call yourself on `after(execution, task)` for each, and add the Counters.",
    ],
    mistakes={"in tasks)": "in tasks[:2])", "Counter())": "Counter()) | Counter(tasks)"},
)
def every_schedule(engine: CheckedEngine) -> None:
    def attempt(program: SampleProgram) -> None:
        counts = engine.every_schedule(_begun(program))
        expect(isinstance(counts, dict), f"It should return a Counter, not {shown(counts)}.")
        _expect_results(set(counts), program)
        wanted = small_engine.every_schedule(_begun(program))
        expect_equal(dict(counts), dict(wanted), "your count of schedules")

    try_each(engine, _programs("schedules"), attempt)


@stage(
    lesson,
    hints=[
        "Three things make a state: which tasks have fired, in any order; `state`; and `sent`.",
        "Lists, dicts and arrays cannot go in a set. Use tuples, `frozenset` and `str(array)`.",
        "A token or a queue's item that *is* a variable's buffer will change with it, and a copy "
        "will not. Describe the first by the variable's name: `{id(held): name}` finds it.",
    ],
    mistakes={
        "frozenset(execution.fired)": "tuple(execution.fired)",
        "state, sent\n": "state\n",
        ", state, sent": ", sent",
        "if id(token) in owners": "if False",
        "map(contents, execution": "map(str, execution",
        "owners[id(token)]": "id(token)",
    },
)
def state_fingerprint(engine: CheckedEngine) -> None:
    def attempt(program: SampleProgram) -> None:
        moments = _moments(program)
        for one, fork in [(x, small_engine.fork_execution(x)) for x in moments]:
            expect(
                len({engine.state_fingerprint(one), engine.state_fingerprint(fork)}) == 1,
                "An execution and its fork get different fingerprints. Does yours contain an `id`, "
                "or an object that is equal only to itself, such as a generator?",
            )
        prints = [
            (x, engine.state_fingerprint(x), small_engine.state_fingerprint(x)) for x in moments
        ]
        for (one, yours, ours), (other, yours_too, ours_too) in combinations(prints, 2):
            if (len({yours, yours_too}) == 1) != (ours == ours_too):
                if ours == ours_too:
                    what = "the same state, but get different fingerprints"
                else:
                    what = "different states, but get the same fingerprint"
                orders = (", ".join(name for name, _ in x.fired) for x in (one, other))
                raise Failure(f"These two orders lead to {what}:\n" + "\n".join(orders))
        for execution, yours, ours in prints:
            unshared = replace(execution, sent=deepcopy(execution.sent))
            if small_engine.state_fingerprint(unshared) != ours:
                expect(
                    engine.state_fingerprint(unshared) != yours,
                    "A token in `sent` that is one of the values in `state`, and a copy of that "
                    "token, get the same fingerprint.",
                )

    try_each(engine, _programs("states"), attempt)
    push = tf.FIFOQueue(1, tf.int32, name="queue").enqueue(tf.Variable(0, name="v"))
    execution = small_engine.begin(*plain(push))
    prints = set()
    for item in execution.state["v"], execution.state["v"].copy():
        execution.state["queue"][:] = [item]
        prints.add(engine.state_fingerprint(execution))
    message = "In a queue, a variable's own buffer and a copy of it get the same fingerprint."
    expect(len(prints) == 2, message)


@stage(
    lesson,
    hints=[
        "Keep a stack of executions to look at, and a set of the fingerprints seen.",
        "Skip an execution whose fingerprint is in the set. The count is the set's size.",
        "With no ready task, record the result. Otherwise push `after(execution, task)` for "
        "each task in `narrow(execution, tasks)`.",
    ],
    mistakes={"narrow(execution, tasks)]": "tasks]", "len(seen)": "len(found)"},
)
def visit_states(engine: CheckedEngine) -> None:
    def attempt(program: SampleProgram) -> None:
        for narrow in _keep_all, small_engine.persistent_set:
            pair = engine.visit_states(_begun(program), narrow)
            is_a_pair = isinstance(pair, tuple | list) and len(pair) == 2
            expect(is_a_pair, f"It should return a pair, a set and a count, not {shown(pair)}.")
            found, count = pair
            _expect_results(found, program)
            how = "that keeps every task" if narrow is _keep_all else "that keeps only some"
            expect_equal(count, _our_count(program, narrow), f"with a `narrow` {how}, your count")

    try_each(engine, _programs("states"), attempt)


@stage(
    lesson,
    hints=[
        "If `touched(execution, task)` is empty, the task does the same whenever it fires.",
        "If there is one such task, it alone is enough. If there is none, keep them all.",
    ],
    mistakes={
        "if not touched": "if touched",
        "return tasks": "return tasks[:1]",
        "[task]": "tasks",
    },
)
def persistent_set(engine: CheckedEngine) -> None:
    def narrow(execution: Execution, tasks: list[Task]) -> list[Task]:
        kept = engine.persistent_set(execution, list(tasks))
        is_a_part = isinstance(kept, Collection) and kept and all(x in tasks for x in kept)
        message = f"The ready tasks are `{tasks}`, and you return `{kept!r}`."
        expect(is_a_part, f"{message} It should be a list of one or more of them.")
        return list(kept)

    def attempt(program: SampleProgram) -> None:
        found, count = small_engine.visit_states(_begun(program), narrow)
        _expect_results(found, program)
        enough = _our_count(program, small_engine.persistent_set)
        expect(count <= 2 * enough, f"You visit {count} states, where {enough} are enough.")

    try_each(engine, _programs("reduced"), attempt)


def _visits_to_explore(engine: CheckedEngine, name: str) -> int | None:
    """Return the answer's visits on one race, or None if it was stopped at the limit.

    The first try is the race that the student has. The second has new numbers, so that an answer
    cannot know its results in advance.
    """
    counts = []
    for seed, numbers in (0, ""), (None, ", with new numbers"):
        race = RacingWorkers(WORKERS[name], seed)
        with trying(engine, f"The race is `larger_races()[{name!r}]`{numbers}."):
            try:
                found, visits = count_visits(engine.answer, race.begin(), MOST_VISITS)
            except TooManyVisits:
                return None
            is_a_set = isinstance(found, set | frozenset) and all(isinstance(x, str) for x in found)
            expect(is_a_set, f"It should return a set of strings, and returns {shown(found)}.")
            real = race.results()
            if impossible := found - real:
                raise Failure(f"You find {min(impossible)}, but no schedule gives that result.")
            if missing := real - found:
                share = f"You find {len(found)} of the {len(real)} results, in {visits:,} visits."
                raise Failure(f"{share} One that you miss is {min(missing)}.")
        counts.append(visits)
    return max(counts)


@open_problem(
    lesson,
    starter='''
        def explore_cheaply(execution: Execution) -> set[str]:
            """Return every result, each as `str(results(execution))`, with few visits."""
            ...
    ''',
    hints=[
        "Start from `visit_states` with `persistent_set`, and look at the figure for each race.",
        "Take the race on which you do worst. Write down two orders that your search tries, but "
        "that must end in the same result. What could have told your search so?",
        "Two tasks are independent if they use different variables, or if both only read. The "
        "graph tells you what each task will use, even before that task is ready.",
    ],
)
def explore_cheaply(engine: CheckedEngine) -> str:
    visits = {name: _visits_to_explore(engine, name) for name in WORKERS}
    total = sum(MOST_VISITS if count is None else count for count in visits.values())
    is_complete = None not in visits.values()
    amount = f"{total:,}" if is_complete else f"more than {total:,}"
    lines = [f"You make {amount} visits. The target is at most {TARGET_VISITS:,}."]
    for name, count in visits.items():
        if count is None:
            lines.append(f"{name}: stopped after {MOST_VISITS:,} visits.")
        else:
            lines.append(f"{name}: {count:,} visits, and exactly the right results.")
    expect(is_complete and total <= TARGET_VISITS, "\n".join(lines))
    return "\n".join(lines)
