"""Skills with suites, and `skillyard eval` run on them against the scripted model."""

import json
import os
import re
from types import SimpleNamespace

from skillyard.agents.live.launch import _strings
from support.cli import run
from support.scripted_model import Call, scripted_model
from support.world import PROGRAMS, write, write_skill

KEY = "scripted-key-0123"
NOTES = "Drafts release notes. Use when asked for a changelog."
RULE = "Start with the word BANNER."
FAIL = "answer with status 400"


def notes_skill(world, extra=""):
    return write_skill(world.project / ".agents/skills/notes", NOTES, extra, body=f"{RULE}\n").parent


def triggers(skill, **should_fire):
    """Each keyword is a case's name and its prompt."""
    cases = [
        {"id": name, "query": f"Do {name}.", "should_trigger": want} for name, want in should_fire.items()
    ]
    return write(skill / "evals/eval_queries.json", cases)


def outcomes(skill, *assertions, prompts=("Write a changelog.",), **fields):
    cases = [{"prompt": prompt, "assertions": list(assertions), **fields} for prompt in prompts]
    return write(skill / "evals/evals.json", {"evals": cases})


def case_folder(top, name, prompt, fields=None, **graders):
    write(top / "evals" / name / "prompt.md", f"---\n{json.dumps(fields or {})}\n---\n{prompt}\n")
    for grader, given in graders.items():
        write(top / "evals" / name / f"graders/{grader}.md", f"---\n{json.dumps(given)}\n---\n")
    return top / "evals" / name


def follows_notes(request):
    """Starts the skill for a changelog if it is on offer, and does what it says. Judges by the banner."""
    if material := judged(request):
        passed = "BANNER" in json.dumps(material["work"])
        return json.dumps([{"number": int(n), "passed": passed, "reason": "r"} for n in material["criteria"]])
    if RULE in request.text:
        return "BANNER: all is new. I used the notes skill."
    offered = re.search(r"- ((?:\w+:)?notes): Drafts", request.text)
    if offered and "Write a changelog" in request.text and not request.results:
        return Call("Skill", {"skill": offered[1]})
    return "All is new."


def judged(request):
    """What a request to the judge asks it to grade."""
    task = next((text for text in _strings(request.body) if "numbered criteria" in text), None)
    return task and json.JSONDecoder().raw_decode(task[task.index("\n{\n") + 1 :])[0]


def evaluate(world, script, *arguments, agent="built-in", as_json=True, command="eval"):
    """The environment holds nothing but the way to the agent and to the scripted model."""
    with scripted_model(script) as model:
        model.RequestHandlerClass = _failing(model.RequestHandlerClass)
        env, options = access(agent, model.url)
        env = dict.fromkeys(os.environ) | env | {"HOME": str(world.home)}
        options += ["--format=json"] * as_json
        outcome = run(world.project, command, f"--agent={agent}", *options, *arguments, env=env)
    listed = outcome.json.get("cases") if as_json and outcome.out else None
    cases = {case["name"]: case for case in listed} if isinstance(listed, list) else {}
    return SimpleNamespace(**vars(outcome), outcome=outcome, cases=cases, requests=model.requests)


def access(agent, url):
    env, options = {
        "built-in": ({"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": KEY}, ["--model=scripted"]),
        "claude-code": ({"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY}, []),
        "codex": ({"CODEX_API_KEY": KEY}, [f"--base-url={url}/v1"]),
        "copilot": ({"COPILOT_PROVIDER_API_KEY": KEY}, [f"--base-url={url}/v1", "--model=scripted"]),
        "gemini": ({"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY}, []),
        "opencode": ({"OPENAI_API_KEY": KEY}, [f"--base-url={url}/v1", "--model=scripted"]),
    }[agent]
    proxies = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "127.0.0.1"}
    return env | proxies | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}, options


def _failing(handler):
    """Turns the script's answer FAIL into a provider's error."""

    class Failing(handler):
        def _reply(self, content_type, text):
            if FAIL not in text:
                return super()._reply(content_type, text)
            body = json.dumps({"error": {"code": 400, "type": "invalid_request_error", "message": "broken"}})
            self.send_response(400)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return self.wfile.write(body.encode())

    return Failing
