"""Interrupting any Python call at each of its writes, in a forked child, with no help from the product.

for step in itertools.count():
    set_up()
    outcome = interrupt(action, step)
    check()
    if not outcome.reached:
        break
"""

import errno
import gc
import os
import pickle
import signal
import sys
import traceback
from dataclasses import dataclass

import pytest

from skillyard.changes import renames

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs os.fork")

_AUDITED = {"chmod", "chown", "link", "mkdir", "remove", "rename", "rmdir", "symlink", "truncate"}


@dataclass
class Outcome:
    reached: bool = True
    killed: bool = False
    result: object = None
    error: BaseException | None = None


def kill(operation):
    os.kill(os.getpid(), signal.SIGKILL)


def fail(code):
    def raise_error(operation):
        raise OSError(code, os.strerror(code))

    return raise_error


def full_disk(operation):
    """With `onwards`, all that needs space fails from then on."""
    if operation in ("create", "write", "mkdir", "symlink"):
        fail(errno.ENOSPC)(operation)


def interrupt(action, step, by=kill, *, onwards=False, only=None):
    """Run `action` in a child, and call `by(operation)` there just before write number `step` (from 0).

    The action's result must be picklable. `reached` is false once the action has fewer writes than that.
    The operations are "create", "write" and those in `_AUDITED`; `only` picks the ones that count.
    """
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        gc.disable()  # It would copy every page of the parent.
        try:
            os.write(writer, pickle.dumps(_run(action, step, by, onwards, only)))
        except BaseException:  # noqa: BLE001
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, "rb") as pipe:
        answer = pipe.read()
    if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL:
        return Outcome(killed=True)
    return pickle.loads(answer)


def in_child(action):
    """Run `action` undisturbed, where it may change limits or the user for good."""
    return interrupt(action, sys.maxsize)


def _run(action, step, by, onwards, only):
    outcome = Outcome(reached=False)
    seen, watching = 0, True

    def before(operation):
        nonlocal seen, watching
        if not watching or (only and operation not in only):
            return
        seen += 1
        if seen == step + 1 or (onwards and seen > step):
            outcome.reached, watching = True, False
            try:
                by(operation)
            finally:
                watching = True

    _watch_writes(before)
    try:
        outcome.result = action()
    except BaseException as error:  # noqa: BLE001
        outcome.error = error
    watching = False
    return outcome


def _watch_writes(before):
    def audit(event, arguments):
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            before("create")
            sys.setprofile(first_write)
        elif event.startswith("os.") and event[3:] in _AUDITED:
            before(event[3:])

    def first_write(frame, event, function):
        if event == "c_call" and function.__name__ in ("write", "writelines"):
            sys.setprofile(None)  # Profiling is slow.
            before("write")

    # Python does not audit what goes through ctypes.
    if system_call := renames._system_call():

        def watched(*arguments):
            try:
                before("rename")
            except OSError as error:
                return error.errno
            return system_call(*arguments)

        renames._system_call = lambda: watched
    sys.addaudithook(audit)
