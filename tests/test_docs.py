"""The manual's examples run and print what it shows, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from minigraph.engine.graph.defaults import fresh_defaults

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", ["README.md", "docs/pictures.md", "docs/exploring.md", "docs/threads.md"]
)
def test_examples_run_in_order_and_print_what_is_shown(page, capsys):
    blocks, names = BLOCK.findall((ROOT / page).read_text(encoding="utf-8")), {}
    with fresh_defaults():
        for language, text in blocks:
            if language == "python":
                capsys.readouterr()
                exec(text, names)
            elif language == "text":
                assert capsys.readouterr().out == text
    assert names["recording"].runs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_need_nothing_that_windows_powershell_lacks(page):
    assert "&&" not in page.read_text(encoding="utf-8")
