"""`signal.setitimer` for a browser, which has no signals. It reads the clock when a loop repeats.

This stops a loop that never ends, but it cannot wake code that sleeps.
"""

import signal
import sys
import time
from itertools import count
from opcode import opmap
from types import CodeType
from typing import Any

from minigraph.tools.time_limit import is_in_a_cell

TOOL = 4  # one of sys.monitoring's free ids
JUMPS_PER_CHECK = 64


def install() -> None:
    monitoring = vars(sys)["monitoring"]  # since Python 3.12
    monitoring.use_tool_id(TOOL, "alarm")

    def setitimer(_: int, seconds: float) -> None:
        deadline, jumps = time.monotonic() + seconds, count()

        def on_jump(code: CodeType, source: int, target: int) -> object:
            is_for_loop = code.co_code[target] == opmap["FOR_ITER"]
            if target > source or (is_for_loop and not is_in_a_cell(sys._getframe(1))):
                return monitoring.DISABLE  # this jump cannot loop forever, and checks are slow
            if next(jumps) % JUMPS_PER_CHECK == 0 and time.monotonic() > deadline:
                monitoring.set_events(TOOL, 0)
                handler: Any = signal.getsignal(signal.SIGALRM)
                handler(signal.SIGALRM, sys._getframe(1))
            return None

        monitoring.register_callback(TOOL, monitoring.events.JUMP, on_jump)
        monitoring.set_events(TOOL, monitoring.events.JUMP if seconds else 0)

    vars(signal).update(setitimer=setitimer, ITIMER_REAL=0)
