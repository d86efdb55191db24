import io
import runpy

import pytest

from support.scripted_model import Call, scripted_model, steps
from support.world import REPOSITORY

each_example = pytest.mark.parametrize("provider", ["openai", "chat", "anthropic"])


def _path(provider):
    return REPOSITORY / f"examples/{provider}_agent.py"


@each_example
def test_the_example_hosts_skills(provider, monkeypatch, capsys):
    def choose(request):
        return Call("Skill", {"skill": "release-notes"}) if "Drafts release notes" in request.text else "No."

    read = Call("ReadSkillFile", {"skill": "release-notes", "path": "references/style.md"})
    monkeypatch.chdir(REPOSITORY / "examples/shop")
    monkeypatch.setattr("sys.stdin", io.StringIO("Write the changelog\n"))
    with scripted_model(steps(choose, read, lambda request: request.results[1])) as server:
        for sdk in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{sdk}_BASE_URL", server.url)
            monkeypatch.setenv(f"{sdk}_API_KEY", "none")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        runpy.run_path(str(_path(provider)))
    style = REPOSITORY / "examples/shop/.agents/skills/release-notes/references/style.md"
    assert style.read_text(encoding="utf-8") in capsys.readouterr().out


@each_example
def test_the_docs_show_its_ten_lines(provider):
    code = _path(provider).read_text(encoding="utf-8")
    assert f"```python\n{code}```" in (REPOSITORY / "docs/runtime.md").read_text(encoding="utf-8")
    assert len([line for line in code.splitlines() if line]) <= 10
