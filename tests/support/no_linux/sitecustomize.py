"""With this folder on PYTHONPATH, specc's own code finds only what the system in SPECC_TEST_SYSTEM would offer.

Libraries, which have ports of their own, still see Linux.
"""

import builtins
import os
import pathlib
import platform
import sys
import sysconfig
import types

WINDOWS = os.environ["SPECC_TEST_SYSTEM"] == "win32"
STANDARD_LIBRARY = sysconfig.get_path("stdlib")
LACKING = {"sched_getaffinity", "sched_setaffinity", "posix_fadvise", "pidfd_open"}
LACKING_MODULES = set()
if WINDOWS:
    LACKING |= {"fork", "killpg", "setsid", "getuid", "geteuid", "getpgid", "nice", "uname", "sysconf", "getloadavg"}
    LACKING |= {"SIGKILL", "SIGSTOP", "SIGCONT", "SIGHUP", "SIGALRM", "SIGUSR1", "SIGUSR2", "alarm", "setitimer"}
    LACKING_MODULES = {"fcntl", "resource", "pwd", "grp", "termios"}
CHANGED = {
    "os": {"name": "nt" if WINDOWS else "posix"},
    "sys": {"platform": os.environ["SPECC_TEST_SYSTEM"]},
    "signal": {},
}


class Reduced(types.ModuleType):
    def __getattr__(self, name):
        if name in LACKING:
            raise AttributeError(name)
        return CHANGED[self.__name__].get(name) or getattr(sys.modules[self.__name__], name)


def is_specc(namespace):
    return (namespace.get("__package__") or "").startswith("specc.")


def called_by_specc():
    frame = sys._getframe(2)
    while (
        frame and (file := frame.f_code.co_filename).startswith((STANDARD_LIBRARY, "<")) and "site-packages" not in file
    ):
        frame = frame.f_back
    return frame is not None and is_specc(frame.f_globals)


def reduced_import(name, globals=None, locals=None, fromlist=(), level=0, real=builtins.__import__):
    module = real(name, globals, locals, fromlist, level)
    if level or not is_specc(globals or {}):
        return module
    if name in LACKING_MODULES:
        raise ModuleNotFoundError(name)
    return Reduced(name) if name in CHANGED else module


def refuse(event, arguments):
    if event in ("open", "os.scandir", "subprocess.Popen"):
        folders = ("/proc/", "/sys/", "/bin/sh") if WINDOWS else ("/proc/", "/sys/")
        if str(arguments[0]).startswith(folders) and called_by_specc():
            # Nothing that is not there can be listed: pathlib asks first, and passes over this error.
            raise PermissionError(arguments[0]) if event == "os.scandir" else FileNotFoundError(arguments[0])
    elif event == "ctypes.dlopen" and WINDOWS and arguments[0] is None and called_by_specc():
        raise TypeError("Windows loads no library without a name")


def write_text(path, text, encoding=None, errors=None, newline=None, real=pathlib.Path.write_text):
    return real(path, text, encoding or "cp1252", errors, "\r\n" if newline is None else newline)


builtins.__import__ = reduced_import
sys.addaudithook(refuse)
platform.libc_ver = lambda *_, **__: ("", "")
if WINDOWS:
    pathlib.Path.write_text = write_text
