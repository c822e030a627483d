"""A write is whole or absent, and its error names the file."""

import os
import subprocess
import sys

import pytest

from minigraph.engine.values.files import write_whole

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")


def on_a_full_disk(code, folder):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
    command = [sys.executable, "-B", "-c", limit + code]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@posix
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    (tmp_path / "page.html").write_text("earlier")
    code = "from minigraph.engine.values.files import *; write_whole('page.html', 'x' * 999)"
    assert "File too large: 'page.html'" in on_a_full_disk(code, tmp_path).stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"page.html": "earlier"}


@posix
def test_a_failed_course_leaves_no_half_notebook(tmp_path):
    code = "from minigraph.cli import main; main(['course', 'lessons'])"
    assert "cannot write lessons/00-start-here.ipynb" in on_a_full_disk(code, tmp_path).stderr
    assert list((tmp_path / "lessons").iterdir()) == []


@posix
def test_a_rewritten_file_keeps_its_permissions_and_its_links(tmp_path):
    file, link = tmp_path / "grades.csv", tmp_path / "link.csv"
    write_whole(file, "earlier", mode=0o600)
    assert file.stat().st_mode & 0o777 == 0o600
    file.chmod(0o664)
    os.utime(file, (0, 0))
    link.symlink_to(file)
    write_whole(link, "é\r\n", mode=0o600)
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == ("é\r\n".encode(), 0o664)
    assert link.is_symlink() and file.stat().st_mtime > 0


def test_an_error_names_the_file_and_not_its_draft(tmp_path):
    with pytest.raises(FileNotFoundError) as raised:
        write_whole(tmp_path / "absent" / "page.html", "")
    assert raised.value.filename == str(tmp_path / "absent" / "page.html")
