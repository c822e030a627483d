"""A Jupyter kernel that is asked to run one piece of code at a time, each under a time limit."""

import os
import queue
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import CancelledError
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from minigraph.classroom.grading.confinement import Confinement

POLL_SECONDS = 0.1
GRACE_SECONDS = 2.0  # the time that interrupted code has to stop
LONGEST_SOCKET_FOLDER = 70  # bytes; a Unix socket's whole path must fit in about 100

Reply = dict[str, Any]


class KernelLost(Exception):
    """The kernel died, or no longer answers."""


class Stopped(Exception):
    """The code ran out of time and was interrupted. The kernel can go on."""


class CodeRaised(Exception):
    """The code raised an exception. The message is its type and its text."""


class Kernel:
    """A kernel that starts in the scratch folder `home`. Setting `cancel` ends any wait for it."""

    def __init__(
        self, home: Path, confinement: Confinement | None, cancel: threading.Event
    ) -> None:
        self._home, self._confinement, self._cancel = home, confinement, cancel

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            # The sockets are outside `home`, so that code that empties it keeps its kernel.
            is_too_long = len(os.fsencode(tempfile.gettempdir())) > LONGEST_SOCKET_FOLDER
            parent = "/tmp" if is_too_long and os.name == "posix" else None
            sockets = tempfile.TemporaryDirectory("", "mg-", parent, ignore_cleanup_errors=True)
            self._manager = self._start(Path(cleanup.enter_context(sockets)).resolve())
            cleanup.callback(self._manager.shutdown_kernel, now=True)
            self._client = self._manager.blocking_client()
            # Nobody listens to the outputs, so endless printing cannot fill the grader's memory.
            self._client.start_channels(iopub=False, stdin=False, hb=False, control=False)
            cleanup.callback(self._client.shell_channel.stop)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def run(self, code: str, seconds: float) -> None:
        """Run code as a notebook's cell."""
        self._request(code, {}, seconds)

    def evaluate(self, expression: str, seconds: float) -> str:
        """Return the `repr` of an expression. Unlike a cell's, its source is not kept."""
        reply = self._request("", {"value": expression}, seconds)
        match _unless_error(reply.get("user_expressions", {}).get("value", {})):
            case {"data": {"text/plain": str(text)}}:
                return text
        return ""

    def _start(self, sockets: Path) -> KernelManager:
        # With no folders to look in, "python3" is this Python, which has minigraph.
        manager = KernelManager(
            kernel_name="python3",
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(sockets / "kernel.json"),
        )
        if os.name == "posix":  # a confined kernel has no network
            manager.transport, manager.ip = "ipc", str(sockets / "socket")
        spec, environment = manager.kernel_spec, dict(os.environ)
        assert spec is not None
        spec.argv = [sys.executable, "-m", "ipykernel_launcher", "-f", manager.connection_file]
        spec.argv.append("--HistoryManager.enabled=False")
        if self._confinement:
            spec.argv = self._confinement.command(spec.argv, [self._home, sockets])
            spec.interrupt_mode = "message"  # a signal would stop bubblewrap itself
            environment = self._confinement.environment(self._home)
        manager.start_kernel(
            cwd=str(self._home),
            env=environment | {"IPYTHONDIR": str(self._home)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        return manager

    def _request(self, code: str, expressions: dict[str, str], seconds: float) -> Reply:
        self._client.execute(
            code, silent=True, user_expressions=expressions, allow_stdin=False, stop_on_error=False
        )
        reply = self._reply_within(seconds)
        if reply is None:
            self._manager.interrupt_kernel()
            stopped = f"was still running after {seconds:.3g} seconds, and was stopped"
            raise Stopped(stopped) if self._reply_within(GRACE_SECONDS) else KernelLost(stopped)
        if any(payload["source"] == "ask_exit" for payload in reply.get("payload", [])):
            raise KernelLost("shut the kernel down")
        return _unless_error(reply)

    def _reply_within(self, seconds: float) -> Reply | None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if self._cancel.is_set():
                raise CancelledError
            try:
                reply: Reply = self._client.get_shell_msg(timeout=POLL_SECONDS)["content"]
                return reply
            except queue.Empty:
                if not self._manager.is_alive():
                    raise KernelLost("crashed the kernel") from None
        return None


def compile_modules() -> None:
    """Import a kernel's modules once, unconfined. A confined kernel cannot save their bytecode."""
    code = "import ipykernel.kernelapp, minigraph.classroom.grading.in_kernel_checks"
    subprocess.run([sys.executable, "-P", "-c", code], capture_output=True)


def _unless_error(reply: Reply) -> Reply:
    if reply.get("status") == "error":
        raise CodeRaised(f"{reply.get('ename')}: {reply.get('evalue')}")
    return reply
