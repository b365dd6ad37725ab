"""On PYTHONPATH, this hides from synomap's packages what Python lacks on Windows, in worker processes too.

Other packages still see it all: they know that they are on Unix, and have their own code for Windows.
"""

import builtins
import os
import signal
import socket
import sys

PACKAGES = ("synomap", "oaei_wrapper", "matcher", "alignment_format")
MODULES = {"fcntl", "grp", "posix", "pty", "pwd", "resource", "syslog", "termios", "tty"}
NAMES = {
    os: """chown fchmod fdatasync fork getegid geteuid getgid getloadavg getpgid getuid killpg mkfifo nice pread
        sched_getaffinity setsid statvfs sync sysconf uname wait wait4 O_CLOEXEC O_DIRECTORY O_NOFOLLOW O_NONBLOCK""",
    signal: "alarm pause pthread_kill pthread_sigmask setitimer SIG_BLOCK SIGALRM SIGHUP SIGKILL SIGPIPE SIGQUIT",
    socket: "AF_UNIX",
}


def is_ours(namespace):
    return (namespace or {}).get("__name__", "").partition(".")[0] in PACKAGES


def importing(name, namespace=None, *rest, real=builtins.__import__, **options):
    if name in MODULES and is_ours(namespace):
        raise ModuleNotFoundError(f"No module named {name!r}")
    return real(name, namespace, *rest, **options)


def hide(module, names):
    class Hiding(type(module)):
        def __getattribute__(self, name):
            if name in names and is_ours(sys._getframe(1).f_globals):
                raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
            return super().__getattribute__(name)

    module.__class__ = Hiding


builtins.__import__ = importing
for each, hidden in NAMES.items():
    hide(each, set(hidden.split()))
