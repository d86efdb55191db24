import pytest

from support.installing import Checkout, files_of
from support.remotes import GitHub


@pytest.fixture(autouse=True)
def github(world):
    return GitHub(world.top / "github")


@pytest.fixture
def repo(github):
    """Known as `acme/skills`."""
    return github.repo("acme/skills", files_of("alpha", "beta", "gamma"))


@pytest.fixture
def here(world):
    return Checkout(world.project)


@pytest.fixture
def installed(here, repo):
    here("add", "acme/skills", "--skill", "alpha", "--skill", "beta")
    return here
