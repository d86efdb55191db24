"""Why an agent does not come across a skill."""

from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Entry, Reason, Root, Scope, State
from skillyard.agents.registry import AGENTS
from skillyard.skill.disk import Node
from skillyard.skill.source import SKILL_FILE
from skillyard.util.wording import short_path


def entry(
    agent: Agent, roots: list[Root], name: str, file: Node, scope: Scope, environment: AgentEnvironment
) -> Entry:
    state, reason = _explain(agent, roots, file, scope, environment)
    return Entry(name, scope, state, file, reason=reason)


def is_meant_for_here(file: Node, environment: AgentEnvironment) -> bool:
    """False for a skill that is attached to another folder, or is a part of another skill."""
    return _attached_elsewhere(file, environment) is None and not _is_inside_skill(file)


def _explain(
    agent: Agent, roots: list[Root], file: Node, scope: Scope, environment: AgentEnvironment
) -> tuple[State, Reason]:
    if file.name != SKILL_FILE:
        return State.UNSEEN, Reason(
            f"the file is not named exactly {SKILL_FILE}", f"rename it to {SKILL_FILE}"
        )
    above = {folder.real: folder for folder in file.ancestors()}
    for root in roots:
        if folder := above.get(root.folder.real):
            below = environment.at(root.folder.path / file.path.relative_to(folder.path))
            why = agent.predictor.passed_over(root.folder, below) or "the search of this folder passes it by"
            return State.UNSEEN, Reason(
                why, f"put the skill's folder directly in {short_path(root.folder.path)}"
            )
    if scope is Scope.PROJECT and (owner := _attached_elsewhere(file, environment)):
        return _from_elsewhere(agent, roots, file, owner, environment)

    holder = short_path(_skills_folder(file).path)
    wanted = ("~/" if scope is Scope.PERSONAL else "") + agent.skills_folder
    if scope is Scope.PROJECT and _skills_folder(file).path.as_posix().endswith("/" + wanted):
        fix = f"start the agent in {short_path(_skills_folder(file).path.parents[1])}"
        return State.UNSEEN, Reason(f"{holder} is not searched when the agent starts here", fix)
    return State.UNSEEN, Reason(f"{holder} is not searched", _way_into(wanted, file, scope, environment))


def _from_elsewhere(
    agent: Agent, roots: list[Root], file: Node, owner: Path, environment: AgentEnvironment
) -> tuple[State, Reason]:
    place = short_path(owner)
    searched = [
        r.folder.path.relative_to(environment.cwd)
        for r in roots
        if r.folder.path.parent.parent == environment.cwd
    ]
    paths = (owner / folder / file.path.parent.name / SKILL_FILE for folder in searched)
    if all(environment.at(path).real != file.real for path in paths):
        fix = _way_into(f"{place}/{agent.skills_folder}", file, Scope.PROJECT, environment)
        return State.UNSEEN, Reason(
            f"it belongs to {place}, in a folder that is not searched even there", fix
        )
    if agent.nested_skills_deferred and owner.is_relative_to(environment.cwd):
        return State.DEFERRED, Reason(
            f"it is listed once the agent has read a file in {place}, or starts there"
        )
    return State.UNSEEN, Reason(f"it is listed only when the agent starts in {place}")


def _way_into(wanted: str, file: Node, scope: Scope, environment: AgentEnvironment) -> str:
    holder, flag = file.path.parent.parent, " --global" if scope is Scope.PERSONAL else ""
    if _skills_folder(file).path.match(".agents/skills") and not _is_inside_skill(file):
        return f"run `skillyard sync{flag}`, which links it into {wanted}"
    if scope is Scope.PERSONAL:
        own = [agent.personal_skills(environment.home, environment.env) for agent in AGENTS.values()]
    else:
        own = [
            holder.parents[1] / folder
            for agent in AGENTS.values()
            for folder in agent.own_skills
            if holder.parents[1:]
        ]
    if holder in own and not (file.parent and file.parent.is_link):  # `import` takes nothing else
        return f"run `skillyard import{flag}`, which moves it to where every agent gets it"
    shared = f"{'~/' if flag else ''}.agents/skills"
    if holder.parent.name.startswith("."):
        return f"move it to {shared}, then run `skillyard sync{flag}`"
    return f"link the skill's folder into {wanted}"


def _skills_folder(file: Node) -> Node:
    """The nearest folder above the skill that is called `skills`, or else the one that holds it."""
    _, *above = file.ancestors()
    return next(
        (folder for folder in above if folder.name in ("skills", "skill")), above[0] if above else file
    )


def _attached_elsewhere(file: Node, environment: AgentEnvironment) -> Path | None:
    """The folder whose `.agents/skills` or the like holds this skill, unless the agent starts within it."""
    folder = _skills_folder(file)
    if folder.name != "skills" or not folder.parent or not folder.parent.name.startswith("."):
        return None
    owner = folder.path.parents[1]
    return None if environment.cwd.is_relative_to(owner) or owner == environment.home else owner


def _is_inside_skill(file: Node) -> bool:
    _, *above = file.ancestors()
    for folder in above:
        if folder.name == "skills":
            break
        if folder.file(SKILL_FILE):
            return True
    return False
