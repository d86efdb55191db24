import pytest

from support.world import write, write_skill


@pytest.fixture
def world(world, tmp_path_factory):
    """Copilot would otherwise unpack its 235 MB into every throwaway home."""
    world.env["COPILOT_PKG_CACHE_HOME"] = str(tmp_path_factory.getbasetemp() / "copilot-program")
    return world


@pytest.fixture
def install(world):
    """Lays a plugin out as `copilot plugin install` does, with one skill of the plugin's name."""
    records = []

    def install(name, manifest=None, *, market="shop", enabled=True):
        folder = world.home / ".copilot/installed-plugins" / (market or "_direct") / name
        write(folder / "plugin.json", {"name": name, **(manifest or {})})
        write_skill(folder / "skills" / name)
        record = {"name": name, "marketplace": market, "enabled": enabled, "cache_path": str(folder)}
        source = {} if market else {"source": {"source": "local", "path": str(world.top / name)}}
        records.append(record | source | {"installed_at": "2026-01-01T00:00:00Z"})
        state = {"installedPlugins": records, "trustedFolders": [str(world.project)]}
        write(world.home / ".copilot/config.json", state)
        return folder

    return install


@pytest.fixture
def local_marketplace(world):
    """The setting that names a marketplace on disk, which offers the plugins `live` and `unchosen`."""
    folder = world.top / "marketplace"
    offers = [{"name": name, "source": f"./{name}"} for name in ("live", "unchosen")]
    catalogue = {
        "name": "local",
        "owner": {"name": "us"},
        "metadata": {"pluginRoot": "all"},
        "plugins": offers,
    }
    write(folder / ".claude-plugin/marketplace.json", catalogue)
    for name in ("live", "unchosen"):
        write_skill(folder / "all" / name / "skills" / name)
    return {"extraKnownMarketplaces": {"local": {"source": {"source": "directory", "path": str(folder)}}}}
