"""A Jupyter kernel that is asked to run one piece of code at a time, each under a time limit."""

import os
import queue
import subprocess
import threading
import time
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any, Self

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

LOOK_SECONDS = 0.1
GRACE_SECONDS = 2.0  # for interrupted code to give up
LONGEST_SOCKET_FOLDER = 90  # bytes; a Unix socket's whole path must fit in about 100

Reply = dict[str, Any]


class KernelLost(Exception):
    """The kernel died, or no longer answers."""


class Stopped(Exception):
    """The code ran out of time and was interrupted. The kernel can go on."""


class Kernel:
    """It works in `folder`, and keeps its own files in `home`. `cancel` ends any wait."""

    def __init__(self, folder: Path, home: Path, cancel: threading.Event) -> None:
        self._folder, self._home, self._cancel = folder, home, cancel
        # With no folders to look in, "python3" is this Python, which has minigraph.
        self._manager = KernelManager(
            kernel_name="python3",
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(home / "kernel.json"),
        )
        # Over TCP, kernels that start together could pick the same port.
        if os.name == "posix" and len(os.fsencode(home)) <= LONGEST_SOCKET_FOLDER:
            self._manager.transport, self._manager.ip = "ipc", str(home / "socket")

    def __enter__(self) -> Self:
        self._manager.start_kernel(
            cwd=str(self._folder),
            env=os.environ | {"IPYTHONDIR": str(self._home)},
            extra_arguments=["--HistoryManager.enabled=False"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self._client = self._manager.blocking_client()
        # Nobody listens to the outputs, so endless printing cannot fill the grader's memory.
        self._client.start_channels(iopub=False, stdin=False, hb=False, control=False)
        return self

    def __exit__(self, *_: object) -> None:
        self._client.shell_channel.stop()
        self._manager.shutdown_kernel(now=True)

    def run(self, code: str, seconds: float) -> str | None:
        """Gives the error that the code raised, if it raised one."""
        self._client.execute(code, silent=True, allow_stdin=False, stop_on_error=False)
        reply = self._reply_within(seconds)
        if reply is None:
            self._manager.interrupt_kernel()
            stopped = f"was still running after {seconds:.3g} seconds, and was stopped"
            raise Stopped(stopped) if self._reply_within(GRACE_SECONDS) else KernelLost(stopped)
        if any(payload["source"] == "ask_exit" for payload in reply.get("payload", [])):
            raise KernelLost("shut the kernel down")
        return f"{reply['ename']}: {reply['evalue']}" if reply["status"] == "error" else None

    def _reply_within(self, seconds: float) -> Reply | None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if self._cancel.is_set():
                raise CancelledError
            try:
                reply: Reply = self._client.get_shell_msg(timeout=LOOK_SECONDS)["content"]
                return reply
            except queue.Empty:
                if not self._manager.is_alive():
                    raise KernelLost("crashed the kernel") from None
        return None
