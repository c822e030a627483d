"""What the search has learned of a program, as a state machine that it can follow without running.

A state gives a number to each place. A place is a variable, a queue, a lock, the printed text, or
a thread. Equal numbers mean equal contents; for a thread they mean that it has seen the same things
and so will do the same things. A move depends only on the few places that it touches. So a move
that was seen once is known in every state that agrees on those places, and the orders of moves that
do not conflict need no runs of their own.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from enum import Enum, auto

State = tuple[int, ...]  # by place; 0, or past the end, for a place that nothing has touched
Move = tuple[int, Hashable]  # the number of a paused thread's state, and one of its moves
Changes = tuple[tuple[int, int], ...]  # places and their new numbers

STALL: Move = (0, "no thread can move")  # then a timeout expires, or the program is deadlocked


class Special(Enum):
    BLOCKED = auto()
    END = auto()


Effect = Changes | Special


class Numbers(dict[Hashable, int]):
    """Gives each different key its own number, from 1."""

    def __missing__(self, key: Hashable) -> int:
        self[key] = number = len(self) + 1
        return number


class Model:
    def __init__(self) -> None:
        self.numbers, self.places = Numbers(), Numbers()
        self.start: State | None = None
        self.paused: dict[int, tuple[Hashable, tuple[Hashable, ...]]] = {}  # thread name, moves
        self.has_contradiction = False  # the same move, in the same state, had two effects
        self._effects: dict[Move, dict[tuple[int, ...], dict[State, Effect]]] = defaultdict(dict)
        self._stalls: dict[State, Effect] = {}

    def moves(self, state: State) -> Iterator[Move]:
        """Yield every move of every paused thread, blocked or not."""
        for number in state:
            if number in self.paused:
                for move in self.paused[number][1]:
                    yield number, move

    def thread_of(self, move: Move) -> Hashable:
        return None if move == STALL else self.paused[move[0]][0]

    def effect(self, state: State, move: Move) -> Effect | None:
        """Return what the move does in this state, or None if only a run can tell."""
        if move == STALL:
            return self._stalls.get(state)
        for places, effects in self._effects[move].items():
            if (effect := effects.get(_at(state, places))) is not None:
                return effect
        return None

    def learn(self, state: State, move: Move, places: set[int], effect: Effect) -> None:
        """Record the effect of a move that touched these places."""
        if move == STALL:
            self._stalls.setdefault(state, effect)
        elif (known := self.effect(state, move)) is None:
            ordered = tuple(sorted(places))
            self._effects[move].setdefault(ordered, {})[_at(state, ordered)] = effect
        elif known != effect:
            self.has_contradiction = True


def changed(state: State, changes: Changes) -> State:
    numbers = list(state)
    for place, number in changes:
        numbers += [0] * (place + 1 - len(numbers))
        numbers[place] = number
    return tuple(numbers)


def _at(state: State, places: tuple[int, ...]) -> State:
    size = len(state)
    return tuple([state[place] if place < size else 0 for place in places])
