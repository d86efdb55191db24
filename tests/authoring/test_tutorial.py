import json
import os
import re
import subprocess
import sysconfig

from support.scripted_model import Call, scripted_model
from support.triggering import TOPICS, UNWANTED, material_of
from support.world import REPOSITORY

BODY_LINE = "Sort the rest under the headings"
TUNED = "Drafts release notes from the git log. Use for a changelog, or to say what is new."


def model(request):
    """It fires on words that prompt and description share, and writes good notes only with the skill."""
    if material_of(request, "Draft test prompts"):
        return json.dumps(
            {"should_fire": [f"{topic}: what is new?" for topic in TOPICS], "should_not_fire": UNWANTED}
        )
    if material_of(request, "Rewrite the description"):
        return json.dumps({"description": TUNED})
    prompt = next(str(one["content"]) for one in request.body["messages"] if one["role"] == "user")
    listed = "".join(re.findall(r"- release-notes: (.*)", request.text))
    if any(words in prompt and words in listed for words in ("changelog", "is new")) and not request.results:
        return Call("Skill", {"skill": "release-notes"})
    return "Added: CSV export. Fixed: login." if BODY_LINE in request.text else "We changed the parser."


def test_the_tutorials_commands_work(throwaway_home, tmp_path):
    tutorial = (REPOSITORY / "docs/tutorial.md").read_text(encoding="utf-8")
    commands = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", tutorial))
    with scripted_model(model) as server:
        env = {
            "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
            "HOME": str(throwaway_home),
            **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "T"),
            "EMAIL": "t@example.org",
            "MODEL": "scripted",
            "OPENAI_BASE_URL": f"{server.url}/v1",
            "OPENAI_API_KEY": "stand-in",
        }
        done = subprocess.run(
            ["bash", "-euc", commands], cwd=tmp_path, env=env, input="", capture_output=True, encoding="utf-8"
        )

    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("1 skill: nothing found") == 2
    assert any(BODY_LINE in request.text for request in server.requests)
    assert "The gate failed" in done.stdout
    assert TUNED in (tmp_path / "dist/release-kit/skills/release-notes/SKILL.md").read_text("utf-8")
    assert "The old version was refused." in done.stdout
    assert (
        json.loads((tmp_path / "dist/release-kit/gemini-extension.json").read_bytes())["version"] == "1.1.0"
    )
    packed = ("release-kit/skills/release-notes/SKILL.md", "release-notes.zip", "site/.well-known")
    assert [name for name in packed if not (tmp_path / "dist" / name).exists()] == []
