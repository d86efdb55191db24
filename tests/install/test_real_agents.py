import pytest

from skillyard.agents.registry import AGENTS
from support.installing import forbid_links
from support.world import write


@pytest.mark.real_agent
@pytest.mark.parametrize("agent", AGENTS)
def test_the_real_agent_lists_what_was_added_linked_copied_or_renamed(here, repo, world, monkeypatch, agent):
    write(world.home / ".gemini/trustedFolders.json", {str(world.project): "TRUST_FOLDER"})
    here("add", "acme/skills", "--skill", "alpha")
    here("add", "acme/skills", "--skill", "beta", "--as", "second")
    with monkeypatch.context() as patch:
        forbid_links(patch)
        here("add", "acme/skills", "--skill", "gamma")
    assert [here.slot(name).is_symlink() for name in ("alpha", "gamma")] == [True, False]
    names = [sent.name for sent in world.ask(agent)]
    assert [names.count(name) for name in ("alpha", "second", "gamma", "beta")] == [1, 1, 1, 0]
