"""One lane for each iteration of a loop, or for each thread, with time running to the right.

A long loop is cut into pages, and the panel shows the page that holds the current step.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from minigraph.pictures.view_models.trace import LaneMark, Step
from minigraph.pictures.view_models.words import clip_start
from minigraph.pictures.views.film import Film, slot
from minigraph.pictures.views.markup import escape, rect, tag, text, text_width
from minigraph.pictures.views.panel import Panel

MAX_LANES = 12
WHOLE_PAGE, HALF_PAGE = 1040, 700  # widths
FONT_SIZE = 13
LANE = 15
THREAD_GAP = 14  # between marks; threads have few, so there is room for the joining lines
TOP = 19
LEFT = 96  # at least
LONGEST_LOOP_NAME = 24

_TOO_EARLY = ", ! read before the write it is joined to"
_STALE = ", ! stale read: it missed the write that it is joined to"

Lane = tuple[str, tuple[int, ...]]


@dataclass
class _Page:
    run: int
    left: float
    right: float
    marks: dict[int, LaneMark] = field(default_factory=dict)
    lefts: dict[int, float] = field(default_factory=dict)
    lanes: list[Lane] = field(default_factory=list)

    def has_room(self, run: int, mark: LaneMark, width: int) -> bool:
        has_lane = _lane(mark) in self.lanes or len(self.lanes) < MAX_LANES
        return (
            (run == self.run or _is_thread(mark))
            and has_lane
            and self.right + _width(mark) <= width
        )

    def add(self, number: int, mark: LaneMark) -> None:
        self.marks[number], self.lefts[number] = mark, self.right
        self.right += _width(mark) + (THREAD_GAP if _is_thread(mark) else 2)
        self.lanes = sorted({*self.lanes, _lane(mark)})

    def top(self, lane: Lane) -> float:
        return TOP + self.lanes.index(lane) * LANE

    def centre(self, number: int) -> tuple[float, float]:
        mark = self.marks[number]
        return self.lefts[number] + _width(mark) / 2, self.top(_lane(mark)) + LANE / 2


def draw_lanes(film: Film, steps: Sequence[Step], page_width: int) -> Panel | None:
    """Draw the lanes, or return None if no loop ran."""
    pages = _paginate(steps, page_width)
    if not pages:
        return None
    height = TOP + max(len(page.lanes) for page in pages) * LANE + 2
    drawn = [tag("g", *_draw_page(page, steps)) for page in pages]
    page_of = {number: index for index, page in enumerate(pages) for number in page.marks}
    showing = {page.run: index for index, page in reversed(list(enumerate(pages)))}
    has_threads = any(map(_is_thread, pages[0].marks.values()))
    for number, step in enumerate(steps):
        cursor, run = "", pages[0].run if has_threads else step.run  # threads share their pages
        if number in page_of:
            showing[run] = page_of[number]
            page = pages[page_of[number]]
            left, width = page.lefts[number], _width(page.marks[number])
            cursor = rect(left - 2, TOP - 2, width + 4, height - TOP + 2, "cursor")
        no_loop = text("No loop runs in this run.", 4, 9, "heading")
        film.show("lanes", number, drawn[showing[run]] if run in showing else no_loop)
        film.show("cursor", number, cursor)
    width = max(HALF_PAGE, *(page.right + 4 for page in pages))
    return Panel(tag("g", slot("cursor"), slot("lanes"), class_="lanes"), width, height)


def _paginate(steps: Sequence[Step], width: int) -> list[_Page]:
    pages: list[_Page] = []
    lanes = {_lane(step.lane) for step in steps if step.lane}
    left = max([LEFT, *(text_width(title, FONT_SIZE) + 12 for title in _titles(lanes).values())])
    for number, step in enumerate(steps):
        if step.lane is not None:
            if not pages or not pages[-1].has_room(step.run, step.lane, width):
                pages.append(_Page(step.run, left, left))
            pages[-1].add(number, step.lane)
    return pages


def _draw_page(page: _Page, steps: Sequence[Step]) -> Iterator[str]:
    key = "time →    R reads, W writes"
    if any(mark.too_early_for is not None for mark in page.marks.values()):
        is_stale = any(map(_is_thread, page.marks.values()))
        key += _STALE if is_stale else _TOO_EARLY
    yield text(key, page.left, 9, "heading")
    for lane, title in _titles(page.lanes).items():
        yield _draw_lane(page, lane, title)
    for number, mark in page.marks.items():
        if mark.too_early_for in page.marks:
            (x, y), (to_x, to_y) = page.centre(number), page.centre(mark.too_early_for)
            yield tag("path", d=f"M{x:.0f} {y:.0f}L{to_x:.0f} {to_y:.0f}", class_="missed")
    for number in page.marks:
        yield _draw_mark(page, number, steps[number].sentence)


def _titles(lanes: Collection[Lane]) -> dict[Lane, str]:
    several_loops = len({loop for loop, _ in lanes}) > 1
    titles = {}
    for loop, iteration in lanes:
        name = (
            clip_start(loop, LONGEST_LOOP_NAME) if several_loops or not iteration else "iteration"
        )
        titles[loop, iteration] = f"{name} {'.'.join(map(str, iteration))}".strip()
    return titles


def _draw_lane(page: _Page, lane: Lane, title: str) -> str:
    xs = [page.centre(number)[0] for number, mark in page.marks.items() if _lane(mark) == lane]
    top = page.top(lane)
    return tag(
        "g",
        text(title, 4, top + LANE / 2, "caption"),
        rect(xs[0], top + 4, xs[-1] - xs[0], LANE - 8, "span"),
        class_="lane",
    )


def _draw_mark(page: _Page, number: int, sentence: str) -> str:
    mark = page.marks[number]
    x, y = page.centre(number)
    height = 8 if mark.access == "other" else LANE - 1
    return tag(
        "g",
        "" if mark.too_early_for is None else tag("title", escape(sentence)),
        rect(page.lefts[number], y - height / 2, _width(mark), height, "chip"),
        _label(mark) and text(_label(mark), x, y),
        class_=f"mark {mark.access}" + ("" if mark.too_early_for is None else " early"),
        data_step=str(number),
    )


def _lane(mark: LaneMark) -> Lane:
    return mark.loop, mark.iteration


def _is_thread(mark: LaneMark) -> bool:
    return not mark.iteration


def _label(mark: LaneMark) -> str:
    letter = {"read": "R", "write": "W", "other": ""}[mark.access]
    return letter + mark.element + ("" if mark.too_early_for is None else "!")


def _width(mark: LaneMark) -> float:
    return text_width(_label(mark), FONT_SIZE) + 4
