"""What is stored about a project's identity opens in every later release. Never renew these records."""

import os

import pytest

from skillyard.changes import identity, state
from support.world import write

KEY = "0123456789abcdef"
FORMAT_1 = (
    '{"key": "0123456789abcdef", "paths": ["/gone/shop"], '
    '"marks": {"device": -1, "inode": 7, "born": 5, "cloned": 1700000000000000}, "format": 1}'
)


@pytest.mark.parametrize(
    ("text", "is_renewed"), [(FORMAT_1, True), (FORMAT_1.replace(": 1}", ": 2}"), False)]
)
def test_a_checkout_from_another_disk_is_known_and_a_newer_record_is_kept(world, text, is_renewed):
    os.utime(write(world.project / ".git/description", "shop\n"), (1_700_000_000, 1_700_000_000))
    file = write(state.folder("projects") / f"{KEY}.json", text)
    identity.remember(world.project)
    assert identity.identify(world.project).key == KEY
    assert (file.read_text(encoding="utf-8") != text) == is_renewed
