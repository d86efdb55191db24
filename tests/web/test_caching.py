import threading

import pytest

from skillyard.errors import UnusableInput
from skillyard.web.caching import Cached
from support.world import write


class Reader:
    def __init__(self, file):
        self.file, self.readings, self.may_end = file, 0, threading.Event()
        self.may_end.set()
        self.meanwhile = []

    def __call__(self, sources):
        self.readings += 1
        text = self.file.read_text(encoding="utf-8")
        self.may_end.wait()
        if self.meanwhile:
            write(self.file, self.meanwhile.pop())
        if text == "bad":
            raise UnusableInput("bad")
        sources.add_files([self.file])
        return text


@pytest.fixture
def reader(tmp_path):
    return Reader(write(tmp_path / "file", "one"))


def test_it_reads_again_only_after_a_change(reader):
    cached = Cached(reader)
    assert cached.current() == "one"
    readings = reader.readings
    assert (cached.current(), cached.latest(), reader.readings) == ("one", ("one", True), readings)
    write(reader.file, "two")
    assert cached.current() == "two"


def test_a_slow_reading_leaves_the_last_value_marked_as_old(reader):
    cached = Cached(reader)
    cached.current()
    reader.may_end.clear()
    write(reader.file, "two")
    assert cached.latest() == ("one", False)
    reader.may_end.set()
    assert cached.current() == "two"


def test_an_edit_during_the_reading_is_not_missed(reader):
    reader.meanwhile = ["two"]
    assert Cached(reader).current() == "two"


def test_a_failure_is_raised_and_not_kept(reader):
    cached = Cached(reader)
    write(reader.file, "bad")
    with pytest.raises(UnusableInput):
        cached.current()
    write(reader.file, "two")
    assert cached.current() == "two"
