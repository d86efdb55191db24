import pytest

from skillyard.sources.fetcher import Fetcher
from skillyard.sources.source import parse
from support.remotes import GitHub, Server


@pytest.fixture(autouse=True)
def github(throwaway_home, tmp_path_factory):
    return GitHub(tmp_path_factory.mktemp("github"))


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.fixture
def root(tmp_path):
    (tmp_path / "project").mkdir()
    return (tmp_path / "project").resolve()


@pytest.fixture
def offer(root):
    """Asks as a new command would, with nothing remembered but the cache."""

    def ask(spelling, at=None, **options):
        fetcher, source = Fetcher(root, **options), parse(str(spelling), root, root)
        return fetcher.at(source, at) if at else fetcher.offer(source)

    return ask
