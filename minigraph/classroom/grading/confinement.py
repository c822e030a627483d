"""Confining graded code with bubblewrap.

The code gets a file system of its own, which holds only Python, minigraph, the system's programs
and libraries, and one scratch folder. It has no network, sees no other process, and gets none of
the instructor's environment variables.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import minigraph
from minigraph.classroom.refusal import Refusal
from minigraph.course import material

TEST_SECONDS = 120.0

_PACKAGE = Path(minigraph.__file__).parent
# Only these parts of a prefix, since the prefix itself may be a home or a course's folder.
_PARTS_OF_A_PREFIX = ("bin", "lib", "lib64", "libexec", "pyvenv.cfg")
_SYSTEM_FILES = (
    "/etc/alternatives",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/sys/devices/system/cpu",
    "/usr/share",
    "/var/cache/fontconfig",
)
_TEST = """
import os, socket, sys
import minigraph, numpy, zmq
secret, port = sys.argv[1:]
open("written", "w").close()
if os.path.exists(secret):
    sys.exit("it does not hide files")
if socket.socket().connect_ex(("127.0.0.1", int(port))) == 0:
    sys.exit("it does not block the network")
print("confined")
"""
_ALTERNATIVES = (
    "Or add --unconfined, which gives students' code your files and your network. "
    "Use that in a container or a virtual machine that has no network and holds only the download"
)


class Confinement:
    def __init__(self, private: Iterable[Path]) -> None:
        """Set up and test the confinement. Refuse unless it works and hides each private path."""
        program = shutil.which("bwrap")
        if program is None:
            raise Refusal(
                "cannot confine students' code, because bubblewrap is not installed. On Linux, "
                f"install it, as with `sudo apt install bubblewrap`. {_ALTERNATIVES}"
            )
        self._program, self._readable = program, _readable_paths()
        for path in private:
            if place := _place_holding(path.resolve(), self._readable):
                raise Refusal(f"students' code could read {path}. Move it out of {place}")
        if fault := self._test():
            raise Refusal(
                f"cannot confine students' code, because bubblewrap fails here: {fault}\n"
                f"It needs permission to create user namespaces. {_ALTERNATIVES}"
            )

    def command(self, arguments: Sequence[str], home: Path, *also_writable: Path) -> list[str]:
        """Return a command that runs `arguments` confined, in the scratch folder `home`."""
        options = ["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--hostname", "grader"]
        options += ["--die-with-parent", "--new-session"]
        options += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        for path in map(str, self._readable):
            options += ["--ro-bind", path, path]
        for link in _links_to_python():
            if not _place_holding(link, self._readable):
                options += ["--symlink", os.path.realpath(link), str(link)]
        for path in map(str, (home, *also_writable)):
            options += ["--bind", path, path]
        options += ["--remount-ro", "/proc", "--remount-ro", "/", "--chdir", str(home)]
        # Jupyter sets this, and a kernel stops if it cannot see that process.
        options += ["--unsetenv", "JPY_PARENT_PID"]
        return [self._program, *options, "--", *arguments]

    def environment(self, home: Path) -> dict[str, str]:
        """Return all the environment variables that the command is to be started with."""
        libraries = [entry for entry in sys.path if _place_holding(Path(entry), self._readable)]
        return {
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
            "PYTHONPATH": ":".join([*libraries, str(_PACKAGE.parent)]),
            "USER": "student",
        }

    def _test(self) -> str | None:
        """Try to reach a file and a server of our own from inside. Return what went wrong."""
        with (
            tempfile.TemporaryDirectory(prefix="mg-") as folder,
            tempfile.NamedTemporaryFile(prefix="mg-") as secret,
            socket.create_server(("127.0.0.1", 0)) as server,
        ):
            home, port = Path(folder).resolve(), str(server.getsockname()[1])
            try:
                done = subprocess.run(
                    self.command([sys.executable, "-c", _TEST, secret.name, port], home),
                    env=self.environment(home),
                    cwd=home,
                    capture_output=True,
                    errors="replace",
                    timeout=TEST_SECONDS,
                )
            except subprocess.TimeoutExpired:
                return "it does not answer"
        if done.stdout.strip() == "confined":
            return None
        return done.stderr.strip().rpartition("\n")[2] or "it does not start Python"


def _readable_paths() -> list[Path]:
    """List what graded code may read. Of a checkout, that is only the package and the lessons."""
    prefixes = "/", "/usr", "/usr/local", sys.prefix, sys.base_prefix, sys.base_exec_prefix
    paths = [Path(prefix, part) for prefix in prefixes for part in _PARTS_OF_A_PREFIX]
    paths += [x for x in map(Path, sys.path) if x.name in ("site-packages", "dist-packages")]
    paths += [*map(Path, _SYSTEM_FILES), _PACKAGE, *material.notebook_paths()]
    existing = {form for path in paths if path.exists() for form in (path, path.resolve())}
    return sorted(path for path in existing if existing.isdisjoint(path.parents))


def _place_holding(path: Path, places: Iterable[Path]) -> Path | None:
    return next((place for place in places if path.is_relative_to(place)), None)


def _links_to_python() -> list[Path]:
    """List the symbolic links that lead from `sys.executable` to the real program."""
    links, path = [], Path(sys.executable)
    while path.is_symlink() or path != path.resolve():
        links.append(path)
        target = path.parent / path.readlink() if path.is_symlink() else path.resolve()
        path = Path(os.path.normpath(target))
    return links
