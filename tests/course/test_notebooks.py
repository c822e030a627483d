"""The committed notebooks, as files. nbval runs them."""

import json
import re
from urllib.parse import unquote

import nbformat
import pytest

from minigraph.course import catalog, material
from minigraph.course.cells import defines, names_given_to

MAX_BYTES = 1_000_000
PATHS = material.notebook_paths()


@pytest.fixture(params=PATHS, ids=lambda path: path.stem, scope="module")
def path(request):
    return request.param


@pytest.fixture(scope="module")
def notebook(path):
    return material.read(path)


def code_of(notebook):
    return "\n".join(cell.source for cell in material.code_cells(notebook))


def links_of(notebook):
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", prose, flags=re.DOTALL)
    return [unquote(link) for link in re.findall(r"\]\((?!https?:|#)([^)#]+)[^)]*\)", prose)]


def names_in(lesson, entries):
    return sorted(name for name, entry in entries.items() if entry.lesson == lesson)


def test_it_was_run_from_top_to_bottom(notebook):
    """nbval passes a cell that was never run, whatever it prints."""
    nbformat.validate(notebook)
    cells = material.code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))


def test_it_is_small(path):
    assert path.stat().st_size < MAX_BYTES


def test_it_links_to_the_next_lesson(path, notebook):
    following = PATHS[PATHS.index(path) + 1 :][:1]
    assert {lesson.name for lesson in following} <= set(links_of(notebook))


def test_its_links_lead_to_other_lessons(path, notebook):
    """JupyterLab opens nothing outside the folder that it serves."""
    for link in links_of(notebook):
        assert re.fullmatch(r"[\w-]+\.ipynb", link)
        assert (path.parent / link).is_file()


def test_it_checks_each_of_its_exercises_once(path, notebook):
    checked = names_given_to("mg.check", code_of(notebook))
    assert sorted(checked) == names_in(path.stem, catalog.exercises())


def test_it_asks_each_of_its_predictions_once(path, notebook):
    asked = names_given_to("mg.predict", code_of(notebook))
    assert sorted(asked) == names_in(path.stem, catalog.predictions())


def test_each_answer_cell_is_the_starter_and_its_check_comes_next(path, notebook):
    cells = material.code_cells(notebook)
    answers = list(material.answer_cells(notebook, path.stem))
    assert sorted(x.name for x, _ in answers) == names_in(path.stem, catalog.exercises())
    for exercise, cell in answers:
        assert cell.source == exercise.starter
        assert cells[cells.index(cell) + 1].source == f'mg.check("{exercise.name}")'


def test_it_defines_no_answer_of_another_lesson(path, notebook):
    """Grading tells lessons apart by the names that they define."""
    others = [x.name for x in catalog.exercises().values() if x.lesson != path.stem]
    assert [name for name in others if defines(code_of(notebook), name)] == []


def test_it_shows_its_progress(path, notebook):
    if path.stem in catalog.exercises_by_lesson():
        (lesson,) = names_given_to("mg.progress", code_of(notebook))
        assert catalog.find_lesson(lesson)[0].lesson == path.stem


def test_it_gives_nothing_away(path, notebook):
    saved = json.dumps(notebook)
    secrets = [x.solution for x in catalog.exercises().values() if x.solution]
    for prediction in catalog.predictions().values():
        secrets += prediction.replies.values() if prediction.lesson == path.stem else []
    assert [secret for secret in secrets if json.dumps(secret)[1:-1] in saved] == []
    assert "✓ Passed" not in path.read_text(encoding="utf-8")


def test_it_holds_nothing_of_the_machine_that_ran_it(path):
    saved = path.read_text(encoding="utf-8")
    assert str(material.ROOT) not in saved
    traces = (
        r"""["' ](?:/home|/Users|/tmp|/root|[A-Z]:\\\\)[/\w]|site-packages| at 0x|widget-view"""
    )
    assert re.findall(traces, saved) == []


def test_every_lesson_module_has_its_notebook():
    entries = [*catalog.exercises().values(), *catalog.predictions().values()]
    assert {entry.lesson for entry in entries} <= {path.stem for path in PATHS}
