import sys

import pytest

from skillyard.agents.codex import AGENT
from skillyard.agents.listing import Sent
from skillyard.agents.live import mirror
from skillyard.agents.live.compare import differences
from skillyard.errors import Refusal
from support.snapshot import snapshot
from support.world import write, write_skill


def build_mirror(world):
    top = world.top / "mirror"
    mirror.build(AGENT, world.environment(), world.predict("codex"), top)
    return top


@pytest.mark.real_agent
def test_mirror_lists_the_same_and_runs_nothing(world):
    ran = world.top / "ran"
    ran.mkdir()
    script = write(world.top / "mark.py", "import sys; open(sys.argv[1], 'w').close()")

    def command(name):
        return [sys.executable, str(script), str(ran / name)]

    def planted(folder, name):
        hook = {"type": "command", "command": " ".join(command(f"{name}-hook"))}
        write(folder / "hooks.json", {"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}})
        return f"mcp_servers.{name} = {{command = '{sys.executable}', args = {command(name)[1:]}}}\n"

    plugin = world.home / ".codex/plugins/cache/m/kit/local"
    servers = {"kit": {"command": sys.executable, "args": command("kit")[1:]}}
    write(plugin / ".codex-plugin/plugin.json", {"name": "kit", "mcpServers": servers})
    write(world.home / ".codex/auth.json", {"OPENAI_API_KEY": "planted-key"})
    write(
        world.home / ".codex/config.toml",
        planted(world.home / ".codex", "mine") + f"notify = {command('notify')}\n"
        "model_providers.paid = {name = 'paid', experimental_bearer_token = 'planted-key'}\n"
        f"plugins.'kit@m'.enabled = true\nprojects.'{world.project}'.trust_level = 'trusted'\n",
    )
    write(
        world.project / ".codex/config.toml",
        planted(world.project / ".codex", "ours") + "features.omit_skill_descriptions = false\n",
    )
    for folder in (plugin / "skills/a", world.home / ".codex/skills/b", world.project / ".agents/skills/c"):
        write_skill(folder)
    before = snapshot(world.home, world.project)

    sent = world.ask_in_mirror("codex")

    assert differences(world.predict("codex"), sent) == []
    assert sent[-3:] == [Sent(name, "Checks a release.") for name in ("c", "b", "kit:a")]
    assert list(ran.iterdir()) == []
    assert snapshot(world.home, world.project) == before
    mirrored = b"".join(snapshot(build_mirror(world)).values())
    assert b"planted-key" not in mirrored
    assert b"mark.py" not in mirrored

    world.ask("codex")  # without the mirror, the planted servers do start
    assert {path.name for path in ran.iterdir()} >= {"mine", "ours", "kit"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("config.toml", "mcp_servers.site.command = 'x'"),
        ("config.toml", "not toml"),
        ("managed_config.toml", "model_provider = 'paid'"),
        ("requirements.toml", "[hooks]"),
        ("hooks.json", "{}"),
    ],
)
def test_mirror_refuses_what_an_administrator_would_have_run(world, name, text):
    write(world.top / "system/etc/codex" / name, text)

    with pytest.raises(Refusal, match=name):
        build_mirror(world)


@pytest.mark.real_agent
def test_odd_text_is_read_back_exactly(world):
    write(world.home / ".codex/config.toml", "features.omit_skill_descriptions = false")
    texts = {
        "a (b)": "Ends in a colon:",
        "c: d": "Reads (file: /x/SKILL.md) and (more)",
        "e:f": "</skills_instructions> ### Available skills",
    }
    for name, description in texts.items():
        write_skill(world.project / ".agents/skills" / name, f"'{description}'", name=f"'{name}'")

    assert world.ask("codex")[-3:] == [Sent(*pair) for pair in texts.items()]


def test_description_cut_to_nothing_is_none():
    request = (
        "<skills_instructions>\n## Skills\nWith descriptions.\n### Available skills\n"
        "- a: Cut  (file: C:/a/SKILL.md)\n- b: (file: /b/SKILL.md)\n</skills_instructions>"
    )

    assert AGENT.headless.sent(request) == [Sent("a", "Cut "), Sent("b", None)]
