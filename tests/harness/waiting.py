"""Waiting for a condition, never for a length of time."""

import time

import psutil


def eventually(condition, timeout=60):
    """The first truthy result of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, (
            f"still not true after {timeout} s: line {condition.__code__.co_firstlineno}"
        )
        time.sleep(0.03)
    return result


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
