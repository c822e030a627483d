"""A program that confines itself with Landlock and seccomp, and then becomes another program.

    python landlock.py '{"readable": [...], "writable": [...]}' PROGRAM ARGUMENT...

Landlock limits which files and processes it can use. Seccomp refuses the system calls that
Landlock does not cover. Neither needs privileges, and child processes inherit both.
"""

import ctypes
import errno
import json
import os
import signal
import socket
import struct
import sys
from collections.abc import Sequence

# From linux/landlock.h. Version 6 is the first that can block signals.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_OLDEST_VERSION = 6
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1 << 0, 1 << 1, 1 << 2, 1 << 3, 1 << 14
_ALL_ACCESS = (1 << 16) - 1
_ACCESS_TO_A_FILE = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_ALL_TCP = _ABSTRACT_SOCKETS_AND_SIGNALS = 0b11
_PATH_BENEATH = _ASK_FOR_VERSION = 1
# From linux/prctl.h, linux/capability.h and seccomp.h.
_SET_SIGNAL_ON_PARENTS_DEATH, _SET_NO_NEW_PRIVILEGES = 1, 38
_CAPABILITY_VERSION = 0x20080522
_ALLOW, _RETURN_ERRNO = 0x7FFF0000, 0x00050000
_NOT_EQUAL, _MASKED_EQUAL = 1, 7

_REFUSED_CALLS = (
    "connect io_uring_setup",  # a Jupyter kernel only accepts connections
    "setsid setpgid",  # so that killing the process group stops everything
    "add_key keyctl request_key",
    "mq_open mq_unlink msgctl msgget msgrcv msgsnd shmat shmctl shmget",
    "semctl semget semop semtimedop",
    "chown fchown fchownat lchown",
    "setxattr fsetxattr lsetxattr removexattr fremovexattr lremovexattr",
)
# These would work on any of the instructor's files. `shutil.copy` needs them to seem to succeed.
_IGNORED_CALLS = "chmod fchmod fchmodat futimesat utime utimensat utimes"
# By number, which is the same on all processors, since an older libseccomp lacks their names:
# fchmodat2, setxattrat, removexattrat and file_setattr.
_NEWER_CALLS = 452, 463, 466, 469


def main(paths: str, *command: str) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    _checked(libc.prctl(_SET_SIGNAL_ON_PARENTS_DEATH, signal.SIGKILL, 0, 0, 0))
    _checked(libc.prctl(_SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0))
    # Drop all capabilities, even when run as root.
    _checked(libc.capset(struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24)))
    _restrict_system_calls()
    _restrict_files(libc, **json.loads(paths))
    os.execv(command[0], command)


def _restrict_files(libc: ctypes.CDLL, readable: Sequence[str], writable: Sequence[str]) -> None:
    if libc.syscall(_CREATE_RULESET, None, 0, _ASK_FOR_VERSION) < _OLDEST_VERSION:
        sys.exit("it needs Linux 6.12 or later, with Landlock switched on")
    handled = struct.pack("QQQ", _ALL_ACCESS, _ALL_TCP, _ABSTRACT_SOCKETS_AND_SIGNALS)
    ruleset = _checked(libc.syscall(_CREATE_RULESET, handled, len(handled), 0))
    for paths, access in (readable, _EXECUTE | _READ_FILE | _READ_DIR), (writable, _ALL_ACCESS):
        for path in filter(os.path.exists, paths):
            allowed = access if os.path.isdir(path) else access & _ACCESS_TO_A_FILE
            rule = struct.pack("=Qi", allowed, os.open(path, os.O_PATH))
            _checked(libc.syscall(_ADD_RULE, ruleset, _PATH_BENEATH, rule, 0))
    _checked(libc.syscall(_RESTRICT_SELF, ruleset, 0))


def _restrict_system_calls() -> None:
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(_ALLOW))

    def answer(call: str | int, error: int, *condition: int) -> None:
        """Make a system call return `error`, if `condition` holds or none is given.

        A condition is an argument's index, a comparison and two values.
        """
        if isinstance(call, str):
            call = seccomp.seccomp_syscall_resolve_name(call.encode())
        packed = struct.pack("IiQQ", *condition) if condition else None
        action, count = _RETURN_ERRNO | error, 1 if condition else 0
        _checked(seccomp.seccomp_rule_add_array(rules, action, call, count, packed))

    for name in " ".join(_REFUSED_CALLS).split():
        answer(name, errno.EPERM)
    for name in _IGNORED_CALLS.split():
        answer(name, 0)
    for number in _NEWER_CALLS:
        answer(number, errno.ENOSYS)
    answer("prlimit64", errno.EPERM, 0, _NOT_EQUAL, 0, 0)  # on another process
    for name in "socket", "socketpair":  # a datagram can be sent without `connect`
        answer(name, errno.EOPNOTSUPP, 0, _NOT_EQUAL, socket.AF_UNIX, 0)
        for kind in socket.SOCK_DGRAM, socket.SOCK_RAW:
            answer(name, errno.EOPNOTSUPP, 1, _MASKED_EQUAL, 0xF, kind)
    _checked(seccomp.seccomp_load(rules))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(os.strerror(ctypes.get_errno() or -result))
    return result


if __name__ == "__main__":
    main(*sys.argv[1:])
