import os
import re
import subprocess
import sysconfig

from support.scripted_model import Call, scripted_model
from support.world import REPOSITORY

BODY_LINE = "Sort the rest under the headings"


def model(request):
    """It fires on the word `changelog`, and writes good notes only once it has read the skill."""
    prompt = next(str(one["content"]) for one in request.body["messages"] if one["role"] == "user")
    if "changelog" in prompt and "release-notes" in request.text and not request.results:
        return Call("Skill", {"skill": "release-notes"})
    return "Added: CSV export. Fixed: login." if BODY_LINE in request.text else "We changed the parser."


def test_the_tutorials_commands_work(throwaway_home, tmp_path):
    tutorial = (REPOSITORY / "docs/tutorial.md").read_text(encoding="utf-8")
    commands = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", tutorial))
    with scripted_model(model) as server:
        env = {
            "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
            "HOME": str(throwaway_home),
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
    packed = ("release-kit/skills/release-notes/SKILL.md", "release-notes.zip", "site/.well-known")
    assert [name for name in packed if not (tmp_path / "dist" / name).exists()] == []
