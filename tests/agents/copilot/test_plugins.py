import shutil

import pytest

from support.world import write, write_skill


def listed_from_plugins(listing):
    return [entry.name for entry in listing.listed if entry.scope == "plugin"]


@pytest.mark.real_agent
def test_layouts_and_duplicates(world, install):
    manifests = {
        "plain": {},
        "replaced": {"skills": "./more", "commands": ["one.md"]},
        "added": {"skills": {"paths": ["more"]}},
        "exclusive": {"skills": {"paths": ["more"], "exclusive": True}},
        "escaping": {"skills": "../plain/more"},
        "open": {"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"},
    }
    folders = {name: install(name, manifest) for name, manifest in manifests.items()}
    for name, folder in folders.items():
        write_skill(folder / f"more/{name}-more")
        write(folder / f"commands/{name}-command.md", "Runs.")
    write(folders["replaced"] / "one.md", "Runs.")
    write(folders["open"] / "com.github.copilot/commands/namespaced.md", "Runs.")
    single = install("single")
    shutil.rmtree(single / "skills")
    write_skill(single)
    for folder in (folders["plain"], folders["added"]):
        for name in ("shared", "mine", "one-off", "both-off"):
            write_skill(folder / "skills" / name)
    write_skill(world.home / ".agents/skills/mine")
    write(world.home / ".copilot/settings.json", {"disabledSkills": ["plain:one-off", "both-off"]})
    install("turned-off", enabled=False)

    assert listed_from_plugins(world.confirmed("copilot")) == [
        *("added", "added-more", "added:one-off", "added:shared", "exclusive-more", "open", "plain"),
        *("plain:shared", "replaced-more", "single"),
        *("added-command", "escaping-command", "exclusive-command", "namespaced", "one", "plain-command"),
    ]


@pytest.mark.real_agent
def test_switches(world, install, local_marketplace):
    for name in ("on", "off", "unlisted", "off-here"):
        install(name, enabled=name != "on")
    install("direct", market="")
    install("direct-off", market="", enabled=False)
    switches = {"on@shop": True, "off@shop": False, "off-here@shop": True, "live@local": True}
    write(world.home / ".copilot/settings.json", {"enabledPlugins": switches} | local_marketplace)
    project_file = world.project / ".github/copilot/settings.json"
    write(project_file, {"enabledPlugins": {"off-here@shop": False}})

    listing = world.confirmed("copilot")

    assert listed_from_plugins(listing) == ["direct", "live", "on"]
    hidden = {entry.name: entry.reason for entry in listing.entries if entry.state == "hidden"}
    assert hidden.keys() == {"off", "unlisted", "off-here", "direct-off"}
    assert (hidden["off-here"].path, hidden["off-here"].line) == (project_file, 3)
    assert world.states("copilot", personal=False) == {}


def test_a_project_switches_plugins_only_once_trusted(world, local_marketplace):
    settings = {"enabledPlugins": {"live@local": True}} | local_marketplace
    write(world.project / ".github/copilot/settings.json", settings)

    assert world.states("copilot") == {}
    assert "until the folder is trusted" in world.predict("copilot").notices[0].reason.text
    world.env["COPILOT_ALLOW_ALL"] = "true"
    assert world.states("copilot") == {"live": "full"}


def test_a_broken_manifest_leaves_the_usual_folders(world, install):
    manifest = write(install("marked") / "plugin.json", '\ufeff{"skills": "elsewhere"}')

    listing = world.predict("copilot")

    assert listed_from_plugins(listing) == ["marked"]
    assert listing.notices[0].reason.path == manifest
