from pathlib import Path

import pytest

from skillyard.util import folders


@pytest.fixture(scope="module")
def shared_state():
    return Path(folders.state("changes"))


def test_no_test_or_fixture_reaches_the_real_profile(throwaway_home, shared_state, tmp_path_factory):
    for place in Path.home(), Path(folders.state("changes")), Path(folders.cache("index")):
        assert place.is_relative_to(throwaway_home)
    assert shared_state.is_relative_to(tmp_path_factory.getbasetemp().resolve())
