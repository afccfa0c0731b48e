"""Runs sympy, z3 and Arb in a process that can be killed, since none of them can be interrupted.

A time limit counts that process's CPU time, so a busy machine gives the same verdicts, only later.
"""

from __future__ import annotations

import atexit
import faulthandler
import gc
import importlib
import os
import queue
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from traceback import walk_stack
from types import FrameType
from typing import Any

import psutil
from loky import ProcessPoolExecutor

from .errors import InputError

_PRELOADED = ("sympy", "flint", "z3")
# A fixed hash seed fixes the order of sympy's sets, and with it the verdict.
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "SYMPY_CACHE_SIZE": "50000", "OPENBLAS_NUM_THREADS": "1"}
# A crash in a library is reported as a finding, without loky's dump of the stack.
_ENVIRONMENT["PYTHONFAULTHANDLER"] = ""
_GRACE_SECONDS = 2
_SECONDS_TO_LEAVE = 0.3
"""For a call that is out of time to stop by itself, which saves starting a new process."""
_POLL_SECONDS = 0.05
_LONGEST_SECONDS = 1e5
_OUR_FOLDER = str(Path(__file__).parents[1])
_DIED = "the process that did the work died"
_idle: queue.LifoQueue[ProcessPoolExecutor] = queue.LifoQueue()


class Stopped(Exception):
    """The work ran out of time, or its process died."""


class _Interrupted(BaseException):
    """Raised inside a call that is out of time."""


@dataclass
class WorkerUsage:
    """What workers did inside a `with usage()` block."""

    seconds: float = 0.0
    """CPU time, without start-up."""
    cut_short: bool = False
    """Some call was stopped, so more time might give another result."""


_usages: ContextVar[tuple[WorkerUsage, ...]] = ContextVar("usages", default=())


@contextmanager
def usage() -> Iterator[WorkerUsage]:
    """Counts the work of every worker that this thread calls in the block."""
    counted = WorkerUsage()
    token = _usages.set((*_usages.get(), counted))
    try:
        yield counted
    finally:
        _usages.reset(token)


class Worker:
    """One process and one budget of CPU time, for any number of calls."""

    def __init__(self, timeout: float) -> None:
        if not timeout > 0:
            raise InputError(f"The timeout is {timeout}.", "Give a number of seconds above 0.")
        self._executor: ProcessPoolExecutor | None = None
        self._timeout = min(timeout, _LONGEST_SECONDS)
        self.seconds_left = self._timeout

    def call(self, function: str, *args: object, share: float = 1.0) -> Any:
        """Call "module:name" of this package there. By name, so that this process need not import sympy.

        The call is stopped after `share` of the time that is left, by killing the process if need be.
        """
        try:
            if self.seconds_left <= 0:
                raise Stopped(self._out_of_time())
            return self._run(function, args, share * self.seconds_left)
        except Stopped:
            for counted in _usages.get():
                counted.cut_short = True
            raise

    def _run(self, function: str, args: tuple[object, ...], seconds: float) -> Any:
        executor = self._executor = self._executor or _borrow()
        try:
            pid, start = executor.submit(_whereabouts, function).result()
            future = executor.submit(_call, function, args, seconds)
            overrun = self._watch(future, pid, start, seconds)
        except BrokenExecutor:
            overrun = _DIED
        except KeyboardInterrupt:
            self._kill()
            raise
        if overrun or isinstance(future.exception(), BrokenExecutor):
            self._kill()
            raise Stopped(overrun or _DIED)
        if (answer := future.result()) is _Interrupted:
            raise Stopped(self._out_of_time())
        return answer

    def _watch(self, future: Future[Any], pid: int, start: float, seconds: float) -> str:
        """Waits for the call, and charges for it. Returns why it must be stopped, if it must."""
        backstop = time.monotonic() + _by_the_clock(seconds)
        spent, done = 0.0, False
        while not done and spent < seconds + _SECONDS_TO_LEAVE and time.monotonic() < backstop:
            done = bool(wait([future], min(_POLL_SECONDS, seconds)).done)
            with suppress(psutil.NoSuchProcess):
                spent = _cpu_seconds(pid) - start
        self.seconds_left -= min(spent, seconds)
        for counted in _usages.get():
            counted.seconds += spent
        if done:
            return ""
        return self._out_of_time() if spent >= seconds else "the machine gave the work almost no time"

    def _out_of_time(self) -> str:
        limit = f"the time limit of {self._timeout:g} s"
        return f"{limit} ran out" if self.seconds_left <= 0 else f"one part used up its share of {limit}"

    def _kill(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
            self._executor = None

    def release(self) -> None:
        if self._executor is not None:
            _idle.put(self._executor)


def _borrow() -> ProcessPoolExecutor:
    try:
        return _idle.get_nowait()
    except queue.Empty:
        # loky replaces a process whose caches have grown, which is welcome and no news for the user.
        warnings.filterwarnings("ignore", "A worker (was restarted|stopped)", module="loky")
        return ProcessPoolExecutor(1, initializer=_prepare, initargs=(os.getpid(),), env=_ENVIRONMENT)


@contextmanager
def worker(timeout: float) -> Iterator[Worker]:
    """A worker for this thread alone. Its start-up does not count against `timeout`."""
    borrowed = Worker(timeout)
    try:
        yield borrowed
    finally:
        borrowed.release()


def _by_the_clock(seconds: float) -> float:
    """How long a call may take in real time. This only ends one that is blocked or starved."""
    return 60 + 30 * seconds


def _cpu_seconds(pid: int) -> float:
    times = psutil.Process(pid).cpu_times()
    return float(times.user + times.system)


def _found(function: str) -> Any:
    module, name = function.split(":")
    return getattr(importlib.import_module(f"..{module}", __package__), name)


def _whereabouts(function: str) -> tuple[int, float]:
    _found(function)  # Importing is start-up.
    gc.collect(1)  # The last call's cycles hold z3 contexts, whose size gc does not know.
    return os.getpid(), _cpu_seconds(os.getpid())


def _call(function: str, args: tuple[object, ...], seconds: float) -> object:
    with _ending_after(seconds + _GRACE_SECONDS), suppress(_Interrupted), _interrupting_after(seconds):
        return _found(function)(*args)
    return _Interrupted


@contextmanager
def _interrupting_after(seconds: float) -> Iterator[None]:
    """Only in our own code, so that no library is left half way through a change of its state."""

    def interrupt(_: int, frame: FrameType | None) -> None:
        callers = takewhile(
            lambda one: one.f_code.co_filename != __file__, (one for one, _ in walk_stack(frame))
        )
        files = [one.f_code.co_filename for one in callers] if frame else []
        if files and all(file.startswith(_OUR_FOLDER) for file in files):
            raise _Interrupted

    if sys.platform != "win32":
        signal.signal(signal.SIGVTALRM, interrupt)
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, _POLL_SECONDS / 5)
    try:
        yield
    finally:
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@contextmanager
def _ending_after(seconds: float) -> Iterator[None]:
    """For a lost parent: one long operation on integers blocks `exit_with_parent`, but not these timers."""
    with Path(os.devnull).open("w") as nowhere:
        faulthandler.dump_traceback_later(_by_the_clock(seconds), exit=True, file=nowhere)
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()
            if sys.platform != "win32":
                signal.setitimer(signal.ITIMER_PROF, 0)


def _prepare(parent: int) -> None:
    def exit_with_parent() -> None:
        watched = psutil.Process(parent)
        while watched.is_running() and os.getppid() == launcher:
            time.sleep(0.2)
        os._exit(1)

    # Ctrl-C reaches the whole process group, and the parent deals with it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Each number that a user may write has few enough digits to print, but their products need not.
    sys.set_int_max_str_digits(0)
    launcher = os.getppid()
    threading.Thread(target=exit_with_parent, daemon=True).start()
    # Terms are many, long-lived and seldom cyclic.
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)  # Collecting them all on the way out would take seconds.
    for module in _PRELOADED:
        importlib.import_module(module)
