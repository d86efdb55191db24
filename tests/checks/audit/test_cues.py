"""Run this file to renew the stored cues."""

from skillyard.checks.audit.prose import vocabulary
from skillyard.checks.audit.prose.cues import cues_for
from skillyard.checks.audit.rules import orders

CLASSES = {name for phrasing in orders._MEANING_OF for classes in phrasing.needs for name in classes}


def test_the_stored_cues_are_current():
    is_current = vocabulary.CUES_FILE.read_bytes() == vocabulary.cues_to_store(CLASSES)
    assert is_current, "The stored cues are stale. Run: python tests/checks/audit/test_cues.py"


def test_stored_cues_are_read_as_they_were_derived():
    for name in CLASSES:
        assert vocabulary.cues(name) == cues_for(vocabulary._source(name)), name


if __name__ == "__main__":
    vocabulary.CUES_FILE.write_bytes(vocabulary.cues_to_store(CLASSES))
