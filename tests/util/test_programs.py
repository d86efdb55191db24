import os
import sys
from threading import Event

import psutil

from skillyard.util import programs

LEAVES_A_CHILD = """
import subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"], start_new_session=True)
print(child.pid, flush=True)
time.sleep(60)
"""


class StopOnceThereIsAGrandchild(Event):
    """Answers a poll late, so that the grandchild has been seen by then."""

    was_there = False

    def is_set(self):
        stops = self.was_there
        self.was_there = any(child.children() for child in psutil.Process().children())
        return stops


def is_gone(pid):
    try:
        psutil.Process(pid).wait(2)
    except psutil.TimeoutExpired:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        pass
    return True


def test_a_child_in_a_session_of_its_own_is_ended_too(tmp_path):
    command = [sys.executable, "-c", LEAVES_A_CHILD]
    finished = programs.run(command, tmp_path, {}, 30, StopOnceThereIsAGrandchild())
    assert finished.cut_short == "interrupted"
    assert is_gone(int(finished.out))


def test_the_time_limit_is_named(tmp_path):
    command = f'"{sys.executable}" -c "import time; time.sleep(60)"'
    finished = programs.run(command, tmp_path, {"PATH": os.defpath}, 0.1, Event())
    assert finished.cut_short == "reached the time limit of 0.1 s"
