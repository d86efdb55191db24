"""A collection with trigger sets, and a scripted model that chooses among the descriptions it is sent."""

import json
import re
import subprocess

from skillyard.agents.live.launch import _strings
from support.scripted_model import Call
from support.world import write, write_skill

VAGUE = "Summarises recent work for readers."
SHARP = "Writes a changelog of recent work. Use for release notes."
HISTORY = "Explains recent work from the git log. Use for blame."
TOPICS = ("billing", "Android", "firmware", "spreadsheets", "Kubernetes", "payroll")
WANTED = [f"Changelog for {topic}, please." for topic in TOPICS]
UNWANTED = ["Name a grey cat.", "Rename this variable.", "Translate my letter.", "Sort these numbers."]
BLAME = ["Blame the outage line.", "Blame that typo."]
TRIGGER_WORDS = ("changelog", "blame")


def collection(world, description, wanted=WANTED, unwanted=UNWANTED):
    """Returns the folder of `notes`. `history` is its rival, and `soup` has nothing to do with either."""
    for name, text, should, should_not in (
        ("notes", description, wanted, unwanted),
        ("history", HISTORY, BLAME, []),
        ("soup", "Cooks minestrone.", ["Dinner ideas?"], []),
    ):
        folder = write_skill(world.project / "skills" / name, text).parent
        cases = [{"query": prompt, "should_trigger": prompt in should} for prompt in (*should, *should_not)]
        write(folder / "evals/eval_queries.json", cases)
    return world.project / "skills/notes"


def commit(world):
    for words in (["add", "-A"], ["-c", "user.name=T", "-c", "user.email=t@example.org", "commit", "-qm."]):
        subprocess.run(["git", *words], cwd=world.project, check=True)


def reads_the_listing(*rewrites):
    """Starts the first skill whose description has a trigger word of the prompt. Offers these rewrites."""
    waiting = list(rewrites)

    def script(request):
        if material_of(request, "Rewrite the description"):
            return json.dumps({"description": waiting.pop(0) if len(waiting) > 1 else waiting[0]})
        if material_of(request, "Draft test prompts"):
            return f"```json\n{json.dumps({'should_fire': WANTED, 'should_not_fire': UNWANTED})}\n```"
        prompt = next((prompt for prompt in (*WANTED, *BLAME) if prompt in request.text), "")
        listed = sorted(re.findall(r"(?m)^- (notes|history|greedy): (.*)$", request.text))
        for word in (word for word in TRIGGER_WORDS if word in prompt.lower() and not request.results):
            if name := next((name for name, text in listed if word in text), None):
                return Call("Skill", {"skill": name})
        return "Done."

    return script


def material_of(request, opening):
    task = next((text for text in _strings(request.body) if opening in text), None)
    return task and json.JSONDecoder().raw_decode(task[task.index("\n{\n") + 1 :])[0]
