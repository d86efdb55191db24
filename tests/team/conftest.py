import pytest

from support.teams import commit_all, git, member, serving
from support.workspaces import write_memory
from support.world import write_skill


@pytest.fixture
def project(world):
    git(world.project, "symbolic-ref", "HEAD", "refs/heads/main")
    write_memory(world.project, "prices", "Prices are whole cents.\n")
    write_skill(world.project / ".agents/skills/deploy", "Ships to production.")
    commit_all(world.project)
    return world.project


@pytest.fixture
def server(project):
    with serving(project) as running:
        yield running


@pytest.fixture
def writer(server):
    return member(server)


@pytest.fixture
def anyio_backend():
    return "asyncio"
