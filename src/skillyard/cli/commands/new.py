from contextlib import suppress
from dataclasses import fields, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from skillyard.authoring.creating import (
    PLAIN,
    TEMPLATES,
    WITH_SCRIPT,
    Answers,
    files_for,
    has_frontmatter,
    outline,
)
from skillyard.authoring.display import Display
from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, change_flags, settle
from skillyard.cli.gate import gate_options
from skillyard.cli.item_changes import ItemChanger, owner_of
from skillyard.cli.terminal import dim, say, say_json
from skillyard.cli.text_input import TextInput, decoded, keeping
from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory.items import Kind
from skillyard.inventory.project import Project
from skillyard.planning.audit_gate import AuditGate
from skillyard.util.wording import short_path
from skillyard.workspace.requests import Create

_TEMPLATE_LINES = "\n".join(f"  {name:19}{template.summary}" for name, template in TEMPLATES.items())
_QUESTIONS = {
    "description": "What does it do?",
    "use_when": "When should it fire? Use when",
    "not_when": "And when not? Do not use when",
}


@click.command(epilog=f"\b\nTemplates:\n{_TEMPLATE_LINES}")
@click.argument("name", required=False)
@click.option("--template", type=click.Choice(list(TEMPLATES)), metavar="NAME", help="Start from this one.")
@click.option("--description", default="", metavar="TEXT", help="What it does. With this, nothing is asked.")
@click.option("--when", "use_when", default="", metavar="TEXT", help='What follows "Use when".')
@click.option("--not-when", default="", metavar="TEXT", help='What follows "Do not use when".')
@click.option("--body", metavar="TEXT", help="The instructions, in place of the template's.")
@click.option("--from", "source", metavar="FILE", help="Take them from this file, or `-` for stdin.")
@click.option(
    "--manual-only", is_flag=True, help="Only the user may start it, in the agents that allow that."
)
@click.option("--openai-yaml", is_flag=True, help="Also write agents/openai.yaml.")
@click.option("--display-name", metavar="TEXT", help="openai.yaml: the name to display.")
@click.option("--short-description", metavar="TEXT", help="openai.yaml: the line below that.")
@click.option("--icon-small", type=options.FILE, help="openai.yaml: an icon, which is copied to assets/.")
@click.option("--icon-large", type=options.FILE, help="openai.yaml: a large one.")
@click.option("--brand-color", metavar="#RRGGBB", help="openai.yaml: its colour.")
@click.option("--default-prompt", metavar="TEXT", help="openai.yaml: the prompt that is offered with it.")
@click.option(
    "--mcp", "servers", multiple=True, metavar="NAME[=URL]", help="openai.yaml: a server that it needs."
)
@options.path
@options.personal
@click.option("--bundled", is_flag=True, help="Install the bundled skills under their own names.")
@gate_options
@change_flags
def command(
    name: str | None,
    template: str | None,
    body: str | None,
    source: str | None,
    path: Path | None,
    personal: bool,
    bundled: bool,
    gate: AuditGate,
    flags: ChangeFlags,
    **given: Any,
) -> None:
    """Create a skill from a template, with starter eval cases, linked for the project's agents.

    In a terminal it asks a few questions and opens your editor.
    """
    if bundled == bool(name) or (bundled and any((template, body, source, *given.values()))):
        raise click.UsageError("Give a NAME, or else --bundled with nothing that describes a skill.")
    if body is not None and source is not None:
        raise click.UsageError("--body and --from exclude each other.")
    display = Display(**{field.name: given.pop(field.name) for field in fields(Display)})
    given["display"] = display if given.pop("openai_yaml") or display != Display() else None
    creation = _Creation(flags, gate, path, personal)
    if name:
        creation.create(name, template, TextInput(body, source), **given)
    else:
        creation.install_bundled()


class _Creation:
    def __init__(self, flags: ChangeFlags, gate: AuditGate, path: Path | None, personal: bool) -> None:
        self.flags, self.personal, self.changer = flags, personal, ItemChanger(flags, gate, "new")
        self.project = Project.around(Path.cwd(), personal=personal)
        self.path = owner_of(path, personal) or ""
        settle(self.project, read_only=flags.dry_run)

    def create(self, name: str, template: str | None, text_input: TextInput, **given: Any) -> None:
        answers = Answers(name, template=template or PLAIN, **given)
        is_described = bool(answers.description) or TEMPLATES[answers.template].is_bundled
        if self.flags.may_ask and not is_described and not text_input.source:
            self._interview(replace(answers, body=text_input.text), asks_template=not template)
        elif text_input.is_given:
            with text_input.kept(f"{name}.md", b"") as data:
                self._save(replace(answers, body=decoded(data)))
        elif is_described or answers.use_when:
            self._save(answers)
        else:
            raise UnusableInput("Say what the skill does with --description, or run this in a terminal.")

    def install_bundled(self) -> None:
        """Those that are there already stay as they are."""
        skills = self.changer.editor.load([Kind.SKILL]).records
        present = {skill.name for skill in skills if skill.personal == self.project.is_personal}
        names = [name for name, template in TEMPLATES.items() if template.is_bundled]
        for name in sorted(present.intersection(names)):
            say(f"{name} is there already, and was left as it is.", err=self.flags.is_json)
        if missing := [self._request(Answers(name, template=name)) for name in names if name not in present]:
            more = {request.name: request.files for request in missing[1:]}
            self.changer.carry_out(replace(missing[0], more=more), is_routine=True)
        elif self.flags.is_json:
            say_json({"changes": []})

    def _interview(self, answers: Answers, asks_template: bool) -> None:
        self.changer.check_free(Kind.SKILL, answers.name, self.path, self.personal)
        with suppress(ImportError):  # Windows edits lines without it
            import_module("readline")
        with keeping(f"{answers.name}.md") as file:
            for key, question in _QUESTIONS.items():
                if not getattr(answers, key):
                    answer = _ask(question, is_needed=key == "description")
                    answers = replace(answers, **{key: answer})  # type: ignore[arg-type]
                    file.write_bytes(outline(answers))
            if asks_template and click.confirm("Does it need a script to check its work?", default=False):
                answers = replace(answers, template=WITH_SCRIPT)
                file.write_bytes(outline(answers))
            if answers.body is None:
                click.edit(filename=str(file))
            text = decoded(file.read_bytes() if file.exists() else b"")
            if not text.strip():
                raise Refusal("The file is empty, so no skill was made.")
            if has_frontmatter(text):  # it holds the answers, as they are after editing
                answers = Answers(answers.name, template=answers.template, display=answers.display)
            self._save(replace(answers, body=text))

    def _save(self, answers: Answers) -> None:
        self.changer.carry_out(self._request(answers), is_routine=True)
        if not (self.flags.is_json or self.flags.dry_run):
            folder = short_path(self.project.skills_folder(self.path) / answers.name)
            is_outline = answers.body is None and not TEMPLATES[answers.template].is_bundled
            tasks = [f"fill in the <…> parts of {folder}/SKILL.md"] if is_outline else []
            if answers.template == WITH_SCRIPT:
                tasks.append(f"list your checks in {folder}/scripts/check.py")
            say(dim("Next:"))
            for task in *tasks, f"put real requests into {folder}/evals, and try them with `skillyard eval`":
                say(dim(f"  {task}"))

    def _request(self, answers: Answers) -> Create:
        return Create(Kind.SKILL, answers.name, files_for(answers), self.path, self.personal)


def _ask(question: str, is_needed: bool) -> str:
    while True:
        try:
            answer: str = click.prompt(question, default="", show_default=False, prompt_suffix=" ")
        except click.Abort:
            say()  # the question's line is still open
            raise
        if answer.strip() or not is_needed:
            return answer
