"""Writes the skill. Nothing from a demonstration gets to be Markdown, or something that an agent expands."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from skillyard.agents.agent import NOT_LITERAL
from skillyard.agents.demonstration import Act
from skillyard.authoring.recording.inputs import Inputs, placeholder
from skillyard.authoring.recording.secrets import Secrets
from skillyard.authoring.recording.steps import checks_among, corrections, procedure
from skillyard.checks.audit.secrets.files import may_hold_secrets
from skillyard.errors import UnusableInput
from skillyard.inventory.items import Kind
from skillyard.inventory.naming import title_of
from skillyard.planning.texts import composed
from skillyard.skill.source import SKILL_FILE
from skillyard.skill.starter_cases import starter_cases
from skillyard.util.wording import counted, fenced, joined, printable_lines

MAX_STEPS = 100
MAX_STEP_CHARACTERS = 100_000

_MAX_BODY_LINES = 300
_MAX_INLINE_LINES = 20
_MAX_REQUEST_WIDTH = 300
_MAX_CORRECTIONS = 20
_PLAIN_SENTENCE = re.compile(r"[^\W\d_][\w ,./'-]{0,100}")
_WRITTEN = re.compile(r"""(?:>|\btee(?: -a)? ) ?["']?([^\s"';&|>]+)""")
_LANGUAGES = {"run": "sh", "write": "text", "edit": "diff"}


@dataclass(frozen=True)
class Draft:
    name: str
    files: dict[str, str]
    steps: int
    left_out: int
    inputs: dict[str, str]
    """Each with the value that was recorded."""
    secrets: list[str]
    """The variables that stand in for them."""


def draft(
    name: str,
    acts: Sequence[Act],
    *,
    root: Path,
    home: Path,
    env: Mapping[str, str],
    request: str | None = None,
    description: str | None = None,
) -> Draft:
    """Without `request`, the first one among the acts counts. Raises UnusableInput."""
    acts = [_within_limits(act) for act in acts]
    steps = procedure(acts)
    if not steps:
        raise UnusableInput("There is nothing to record: every step failed or only looked around.")
    if len(steps) > MAX_STEPS:
        raise UnusableInput(
            f"That is {len(steps):,} steps, and a draft takes {MAX_STEPS}. Record less, as with --last 1."
        )
    request = request or next((act.text for act in acts if act.kind == "ask"), "")
    # A secret may be recognisable only in a step that is left out.
    texts = [request, description or "", *(text for act in acts for text in (act.text, act.purpose))]
    commands = [act.text for act in acts if act.kind == "run"]
    secrets = Secrets(texts, env, [act.text for act in acts if _writes_secrets(act)], commands)

    def cleaned(text: str) -> str:
        text = _relative(secrets.removed_from(text), root, home)
        return printable_lines(text)

    request = cleaned(request).strip() or name.replace("-", " ")
    steps = [
        Act(one.kind, _content(one, cleaned(one.text)), cleaned(one.place), purpose=cleaned(one.purpose))
        for one in steps
    ]
    steps = [replace(one, text=secrets.expanding(one.text)) if one.kind == "run" else one for one in steps]
    inputs = Inputs(steps, request)
    files: dict[str, str] = {}
    inline = min(_MAX_INLINE_LINES, _MAX_BODY_LINES // len(steps) - 4)
    lines = "\n".join(_step(number, step, inputs, files, inline) for number, step in enumerate(steps, 1))
    checks = checks_among(steps)
    said = [cleaned(text) for text in corrections(acts)[-_MAX_CORRECTIONS:]]
    lines += _checks(checks) + _corrections(said, files)
    variables = secrets.variables_in("\n".join([lines, *files.values()]))
    body = _body(name, lines, inputs, variables)
    summary = cleaned(description) if description else _description(request, len(steps))
    done_well = ["The skill's steps are carried out in order, with the values that the request gives."]
    done_well += ["The checks among those steps are run, and pass."] if checks else []
    cases = starter_cases(name, summary, request=request, expectations=done_well)
    files = {SKILL_FILE: composed(Kind.SKILL, name, body, summary), **files, **cases}
    done = sum(act.kind not in ("ask", "object") for act in acts)
    recorded = {key: value for value, key in inputs.names.items()}
    return Draft(name, files, len(steps), done - len(steps), recorded, variables)


def _within_limits(act: Act) -> Act:
    if len(act.text) <= MAX_STEP_CHARACTERS:
        return act
    if act.kind == "run" and act.worked:
        raise UnusableInput(
            f"A command is longer than {MAX_STEP_CHARACTERS:,} characters, which no skill needs."
        )
    return replace(act, text=act.text[:MAX_STEP_CHARACTERS].rpartition(" ")[0] if act.kind == "ask" else "")


def _relative(text: str, root: Path, home: Path) -> str:
    for folder, inside, itself in ((root, "", "."), (home, "~/", "~")):
        if folder.name:
            start = rf"(?<![\w./-]){re.escape(str(folder))}"
            text = re.sub(rf"{start}[/\\](?=[\w.])", inside, text)
            text = re.sub(rf"{start}(?![\w-]|\.\w)", itself, text)
    return text


def _writes_secrets(act: Act) -> bool:
    files = _WRITTEN.findall(act.text) if act.kind == "run" else [act.place]
    return any(map(may_hold_secrets, files))


def _content(step: Act, text: str) -> str:
    """Of a file of secrets only the names are kept."""
    if not _writes_secrets(step):
        return text
    if step.kind == "run":
        return re.sub(r"""(\w=\\?["']?)(?!\$)[^\s"'\\]+""", r"\1...", text)
    return "\n".join(f"{key}..." for key in re.findall(r"(?m)^[-+ ]?(?:export )?[A-Z][A-Z0-9_]{1,40}=", text))


def _step(number: int, step: Act, inputs: Inputs, files: dict[str, str], inline_lines: int) -> str:
    text, place = inputs.put_into(step.text).strip("\n"), _code(inputs.put_into(step.place))
    if step.kind == "run":
        is_plain = _PLAIN_SENTENCE.fullmatch(step.purpose)
        purpose = f"{inputs.put_into(step.purpose).rstrip('.')}. " if is_plain else ""
        title = purpose + ("Run" if step.place in ("", ".") else f"In {place}, run")
    else:
        title = f"{step.kind.capitalize()} {place}"
    if not text:
        return f"{number}. {title}.\n"
    if NOT_LITERAL.search(text) or text.count("\n") > max(0, inline_lines):
        file = f"references/step-{number}.{'sh' if step.kind == 'run' else 'txt'}"
        files[file] = f"{text}\n"
        return f"{number}. {title} as in [{file}]({file}).\n"
    block = fenced(text, _LANGUAGES[step.kind])
    return f"{number}. {title}:\n{textwrap.indent(block, ' ' * len(f'{number}. '))}\n"


def _checks(numbers: Sequence[int]) -> str:
    if not numbers:
        return ""
    which = f"step{'s' if len(numbers) > 1 else ''} {joined(list(map(str, numbers)))}"
    return f"\n## Checks\n\nProve the work with {which}. Do not skip or weaken a check to get a pass.\n"


def _corrections(said: Sequence[str], files: dict[str, str]) -> str:
    parts = ["\n## Corrections\n\nThe user said this when the task was first done. Heed it from the start.\n"]
    for number, text in enumerate(said, 1):
        if NOT_LITERAL.search(text) or len(text) > 2 * _MAX_REQUEST_WIDTH:
            file = f"references/correction-{number}.txt"
            files[file] = f"{text}\n"
            parts.append(f"See [{file}]({file}).\n")
        else:
            parts.append(fenced(text, "text") + "\n")
    return "\n".join(parts) if said else ""


def _code(text: str) -> str:
    plain = re.sub(r"[`\n]", "?", text)
    return f"`{plain} `" if plain.endswith("!") else f"`{plain}`"


def _body(name: str, steps: str, inputs: Inputs, variables: list[str]) -> str:
    parts = [f"\n# {title_of(name)}\n"]
    if inputs.names:
        parts.append("## Inputs\n\nTake these from the request, and ask for any that it leaves open.\n")
        rows = (f"- `{placeholder(key)}`, such as {_code(value)}\n" for value, key in inputs.names.items())
        parts.append("".join(rows))
    if variables:
        names = ", ".join(f"`{variable}`" for variable in variables)
        parts.append(f"## Environment\n\nThe steps need these variables to be set: {names}.\n")
    parts.append("## Steps\n\nStart in the project's root. If a step fails, stop and report it.\n")
    return "\n".join([*parts, steps])


def _description(request: str, steps: int) -> str:
    example = textwrap.shorten(re.sub(r"[<>`]", " ", request), _MAX_REQUEST_WIDTH, placeholder=" ...")
    example = example if example != "..." else request[:_MAX_REQUEST_WIDTH]  # a language without spaces
    does = f"Follows a recorded procedure of {counted(steps, 'step')}."
    return f"Use when asked something like: {example.rstrip('.')}. {does}"
