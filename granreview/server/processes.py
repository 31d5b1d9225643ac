"""Child processes that call one of our functions, and end when their parent does, however it ends."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
lazy import django
lazy from django.utils.module_loading import import_string

# What a child hears when it is asked to stop. On Windows, `terminate` would give it no time to tidy up.
STOP_SIGNAL = getattr(signal, "SIGBREAK", signal.SIGTERM)


def spawn(function: str, *arguments: object, env: dict[str, str] | None = None) -> subprocess.Popen[bytes]:
    """Call `function`, a dotted path, with `arguments` as strings, in a new process with Django set up."""
    # -P keeps the working folder off the import path: it may hold a user's own `annotation` folder.
    command = [sys.executable, "-P", "-m", __name__, str(os.getpid()), function, *map(str, arguments)]
    return subprocess.Popen(
        command,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        # Ctrl+C reaches only the supervisor, which stops its children in order.
        process_group=0,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def give_way(niceness: int) -> None:
    """Lower this process's priority, so that an edit is answered at once while every core is busy."""
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(niceness)


def let_thread_give_way() -> None:
    """Lower the priority of this thread and those that it starts. Only Linux can, without the others."""
    if sys.platform == "linux":
        os.nice(5)


def ask_to_stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):  # Windows without a console; the caller kills what has not stopped.
        process.send_signal(getattr(signal, "CTRL_BREAK_EVENT", signal.SIGTERM))


def kill_tree(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
        process.kill()
    process.wait()


def _end_with(parent_pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)


def _main(parent_pid: str, function: str, *arguments: str) -> None:
    threading.Thread(target=_end_with, args=[int(parent_pid)], daemon=True).start()

    django.setup()
    import_string(function)(*arguments)


if __name__ == "__main__":
    _main(*sys.argv[1:])
