"""The process table. Only descendants of this process are ever looked at or killed."""

import ctypes
import os
import signal
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress

import psutil

from tests.harness.server import MOCK_AGENT

PR_SET_CHILD_SUBREAPER = 36
MIB = 2**20


@contextmanager
def keeping_orphans():
    """Linux then hands orphans to us and not to init, so nothing that the run starts can get out of sight."""
    assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        for process in descendants():
            with suppress(psutil.NoSuchProcess):
                process.kill()


def descendants():
    """Each with its command. An orphan that has ended is left out, since init would have collected it."""
    found = {}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE:
                found[process] = " ".join(process.cmdline())
            elif process.ppid() != os.getpid():
                found[process] = f"{process.name()}, a zombie"
    return found


def agent_in(folders):
    for process, command in descendants().items():
        with suppress(psutil.Error):
            if str(MOCK_AGENT) in command and process.cwd() in folders:
                return process
    return None


def strays(programs, services):
    """All but the programs themselves, and the services with their children."""
    serving = {each.process.pid for each in services}
    expected = serving | {each.process.pid for each in programs}
    found = {}
    for process, command in descendants().items():
        with suppress(psutil.NoSuchProcess):
            if process.pid not in expected and process.ppid() not in serving:
                found[process.pid] = command
    return found


@contextmanager
def watching_memory(programs):
    """Gives each program's resident MiB, sampled twice a second."""
    samples, done = defaultdict(list), threading.Event()

    def watch():
        while not done.wait(0.5):
            for name, program in programs.items():
                samples[name].append(psutil.Process(program.process.pid).memory_info().rss / MIB)

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield samples
    finally:
        done.set()
        watcher.join()
