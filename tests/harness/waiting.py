"""Waiting for a condition, never for a length of time."""

import time

import psutil


def eventually(condition, timeout=60):
    """The first truthy result of `condition()`."""
    began = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - began
        assert waited < timeout, f"still not true after {timeout} s: line {condition.__code__.co_firstlineno}"
        time.sleep(min(0.05 + waited / 4, 0.4))  # asking takes the processor from what is waited for
    return result


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
