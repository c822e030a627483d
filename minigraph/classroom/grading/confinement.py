"""Confining graded code on Linux, with bubblewrap or, where that does not work, with Landlock.

The code can read only Python, minigraph and the system's programs, and can write only to its
scratch folders. It has no network, cannot signal or inspect other processes, and gets none of the
instructor's environment variables.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path

import minigraph
from minigraph.classroom.refusal import Refusal
from minigraph.course import material

TEST_SECONDS = 120.0

_PACKAGE = Path(minigraph.__file__).parent
# A prefix, such as `sys.prefix`, may be a home or a course's folder. So only these parts are read.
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
import contextlib, socket, sys
import minigraph, numpy, zmq
secret, port = sys.argv[1:]
open("written", "w").close()
with contextlib.suppress(OSError), open(secret):
    sys.exit("it does not hide files")
with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", int(port))):
    sys.exit("it does not block the network")
print("confined")
"""


class Confinement(ABC):
    def __init__(self, folder: Path) -> None:
        """Put links to minigraph in `folder`, which must be empty."""
        # Confined code cannot read a checkout's top folder, so it finds the package by this link.
        (folder / "minigraph").symlink_to(_PACKAGE)
        (folder / "notebooks").symlink_to(material.ROOT / "notebooks")
        self._links, self._readable = folder, [*_readable_paths(), folder]

    @abstractmethod
    def command(self, arguments: Sequence[str], writable: Sequence[Path]) -> list[str]:
        """Return a command that runs `arguments` confined. Start it in a writable folder."""

    def environment(self, home: Path) -> dict[str, str]:
        """Return all the environment variables that the command is to be started with."""
        libraries = [entry for entry in sys.path if _place_holding(Path(entry), self._readable)]
        return {
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
            "PYTHONPATH": ":".join([str(self._links), *libraries]),
            "TMPDIR": str(home),
            "USER": "student",
        }

    def fault(self) -> str | None:
        """Return why this confinement does not work, or None if it does.

        The test runs confined code that tries to open a temporary file and a local server.
        """
        with (
            tempfile.TemporaryDirectory(prefix="mg-") as folder,
            tempfile.NamedTemporaryFile(prefix="mg-") as secret,
            socket.create_server(("127.0.0.1", 0)) as server,
        ):
            home, port = Path(folder).resolve(), str(server.getsockname()[1])
            try:
                done = subprocess.run(
                    self.command([sys.executable, "-c", _TEST, secret.name, port], [home]),
                    env=self.environment(home),
                    cwd=home,
                    capture_output=True,
                    errors="replace",
                    timeout=TEST_SECONDS,
                )
            except FileNotFoundError:
                return "it is not installed"
            except subprocess.TimeoutExpired:
                return "it does not answer"
        if done.stdout.strip() == "confined":
            return None
        return done.stderr.strip().rpartition("\n")[2] or "it does not start Python"


class Bubblewrap(Confinement):
    """Gives the code a file system, a network and a list of processes of its own."""

    def command(self, arguments: Sequence[str], writable: Sequence[Path]) -> list[str]:
        if (program := shutil.which("bwrap")) is None:
            raise FileNotFoundError("bwrap")
        options = ["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--hostname", "grader"]
        options += ["--die-with-parent", "--new-session"]
        options += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        for path in map(str, self._readable):
            options += ["--ro-bind", path, path]
        for link in _links_to_python():
            if not _place_holding(link, self._readable):
                options += ["--symlink", os.path.realpath(link), str(link)]
        for path in map(str, writable):
            options += ["--bind", path, path]
        options += ["--remount-ro", "/proc", "--remount-ro", "/"]
        # Jupyter sets this, and a kernel stops if it cannot see that process.
        options += ["--unsetenv", "JPY_PARENT_PID"]
        return [program, *options, "--", *arguments]


class Landlock(Confinement):
    """Denies the code access to the real file system. This works in most containers too."""

    def command(self, arguments: Sequence[str], writable: Sequence[Path]) -> list[str]:
        facts = "/dev/urandom", "/proc/cpuinfo", "/proc/meminfo", "/proc/self", "/proc/stat"
        paths = {
            "readable": [*map(str, self._readable), *facts],
            "writable": [*map(str, writable), "/dev/null"],
        }
        launcher = str(Path(__file__).with_name("landlock.py"))
        return [sys.executable, "-I", "-S", launcher, json.dumps(paths), *arguments]


# The first that works is used.
KINDS: list[type[Bubblewrap | Landlock]] = [Bubblewrap, Landlock]


def working_confinement(scratch: Path, private: Iterable[Path]) -> Confinement:
    """Return a confinement that has passed its test, and that hides each private path."""
    faults = []
    if sys.platform == "linux":
        readable = _readable_paths()
        for path in private:
            if place := _place_holding(path.resolve(), readable):
                raise Refusal(f"students' code could read {path}. Move it out of {place}")
        for kind in KINDS:
            confinement = kind(Path(tempfile.mkdtemp(dir=scratch)).resolve())
            if (fault := confinement.fault()) is None:
                return confinement
            faults.append(f"{kind.__name__}: {fault}")
    lines = [
        "cannot confine students' code here. That needs Linux, with bubblewrap or Landlock.",
        *faults,
        "To grade anyway, add --unconfined, which gives that code your files and your network. "
        "Do so in a container or a virtual machine that has no network and holds only the download",
    ]
    raise Refusal("\n".join(lines))


def _readable_paths() -> list[Path]:
    """List the paths that graded code may read. In a checkout: only the package and notebooks."""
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
