import json
import subprocess

import pytest

from skillyard.agents.live import launch, standin
from skillyard.checks.lint.linter import lint
from support.world import program, write, write_skill

VALUES = {
    "displayName": ("display_name", "n" * 64, "n" * 65),
    "shortDescription": ("short_description", "n" * 1024, "n" * 1025),
    "defaultPrompt": ("default_prompt", "n" * 1024, "n" * 1025),
    "iconSmall": ("icon_small", "./assets/a.svg", "./a.svg"),
    "brandColor": ("brand_color", "#1A73E8", "#FFF"),
}


def listed_by_codex(world):
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "skills/list", "params": {"cwds": [str(world.project)]}},
    ]
    with standin.stand_in() as model:
        env = launch.offline_environment(world.environment(), proxy=model.url)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        with subprocess.Popen([program("codex"), "app-server"], cwd=world.project, env=env, **pipes) as codex:
            codex.stdin.write("".join(f"{json.dumps(request)}\n" for request in requests))
            codex.stdin.flush()
            answer = next(one for one in map(json.loads, codex.stdout) if one.get("id") == 2)
            codex.communicate()
    return {skill["name"]: skill for skill in answer["result"]["data"][0]["skills"]}


@pytest.mark.real_agent
def test_lint_warns_of_exactly_the_values_that_codex_drops(world):
    top = world.project / ".agents/skills"
    for name, column in ("good", 1), ("bad", 2):
        write_skill(top / name)
        write(top / name / "assets/a.svg", "<svg/>")
        write(top / name / "a.svg", "<svg/>")
        write(
            top / name / "agents/openai.yaml", {"interface": {row[0]: row[column] for row in VALUES.values()}}
        )

    listed = listed_by_codex(world)

    assert [key for key in VALUES if listed["good"]["interface"].get(key)] == list(VALUES)
    assert [key for key in VALUES if (listed["bad"].get("interface") or {}).get(key)] == []
    assert [len(lint([top / name]).findings) for name in ("good", "bad")] == [0, len(VALUES)]
