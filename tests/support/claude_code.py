"""Claude Code's plugins, marketplaces and commands, for tests to lay out."""

from support.world import write, write_skill

CLAUDE = "claude-code"


def write_command(path, description="Runs a step.", extra=""):
    return write(path, f"---\ndescription: {description}\n{extra}---\nRun it.\n")


def write_plugin(folder, *skills, **manifest):
    write(folder / ".claude-plugin/plugin.json", {"name": folder.name, **manifest})
    for name in skills:
        write_skill(folder / "skills" / name)
    return folder


def write_marketplace(folder, *entries):
    """An entry that is only a name stands for the subfolder of that name."""
    plugins = [
        {"name": entry, "source": f"./{entry}"} if isinstance(entry, str) else entry for entry in entries
    ]
    catalog = {"name": folder.name, "owner": {"name": "tests"}, "plugins": plugins}
    write(folder / ".claude-plugin/marketplace.json", catalog)


def enabling(marketplace, *names):
    """The settings that enable plugins of a local marketplace."""
    return {
        "extraKnownMarketplaces": {
            marketplace.name: {"source": {"source": "directory", "path": str(marketplace)}}
        },
        "enabledPlugins": {f"{name}@{marketplace.name}": True for name in names},
    }


def write_installed(world, records):
    """A cloned marketplace `remote`, and a cached copy of each plugin. `records` gives their scopes."""
    store = world.home / ".claude/plugins"
    clone = store / "marketplaces/remote"
    write_marketplace(clone, *records)
    installed = {}
    for name, record in records.items():
        write_skill(write_plugin(clone / name) / "skills/task", "As offered.")
        copy = write_plugin(store / f"cache/remote/{name}/1.0.0", name=name)
        write_skill(copy / "skills/task", "As installed.")
        installed[f"{name}@remote"] = [{"installPath": str(copy), "version": "1.0.0", **record}]
    source = {"source": "git", "url": clone.as_uri()}
    known = {"source": source, "installLocation": str(clone), "lastUpdated": "2026-01-01T00:00:00.000Z"}
    write(store / "known_marketplaces.json", {"remote": known})
    write(store / "installed_plugins.json", {"version": 2, "plugins": installed})


def trusting(folder):
    return {"projects": {folder.as_posix(): {"hasTrustDialogAccepted": True}}}


def listed_names(listing):
    return [entry.name for entry in listing.listed if entry.scope != "built-in"]


def entry_named(listing, name):
    return next(entry for entry in listing.entries if entry.name == name)
