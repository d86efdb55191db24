"""What OpenCode lists."""

from collections import defaultdict
from collections.abc import Iterator

from skillyard.agents import javascript, loading, xml_listing
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Entry, Listing, Reason, State
from skillyard.agents.opencode import config, parser, permissions, roots
from skillyard.agents.opencode.roots import Source
from skillyard.skill.disk import Node

_BUILTIN_SIZES = {"customize-opencode": 402}
_NO_DESCRIPTION = Reason("the frontmatter has no description", "add a `description:` line")


def predict(environment: AgentEnvironment) -> Listing:
    settings = config.load(environment)
    sources = roots.sources(environment, settings)
    entries = list(_found(sources))
    entries += [xml_listing.builtin(name, size) for name, size in _BUILTIN_SIZES.items()]

    rules = permissions.rules(settings)
    namesakes = defaultdict(list)
    for entry in entries:
        if entry.state is State.FULL and (denial := permissions.denial(entry.name, rules)):
            xml_listing.withhold(entry, State.HIDDEN, denial)
        elif entry.state is State.FULL or entry.reason is _NO_DESCRIPTION:
            namesakes[entry.name].append(entry)
    for group in namesakes.values():
        if len(group) > 1:
            _settle(group)

    listed = [entry for entry in entries if entry.state is State.FULL]
    listed.sort(key=lambda entry: javascript.locale_key(entry.name))
    return Listing(
        listed + [entry for entry in entries if entry.state is not State.FULL],
        xml_listing.budget(listed),
        [source.root for source in sources],
        bytes_per_token=4.5,
        notices=[*settings.notices, *roots.notices(environment, settings)],
    )


def passed_over(root: Node, file: Node) -> str | None:
    hidden = any(name.startswith(".") for name in file.path.relative_to(root.path).parts)
    if hidden and not roots.reads_hidden_folders(root):
        return "OpenCode reads hidden folders only in .agents/skills and .claude/skills"
    return None


def _found(sources: list[Source]) -> Iterator[Entry]:
    """One entry for each real file, by a path that loads if it has one."""
    ordered = sorted(sources, key=lambda source: source.withheld is not None)
    sightings = ((source, file) for source in ordered for file in roots.skill_files(source.root.folder))
    return (_entry(file, source) for source, file in loading.each_once(sightings))


def _entry(file: Node, source: Source) -> Entry:
    entry = loading.entry(file, source.root, parser.read)
    if entry.state is State.DROPPED:
        return entry
    if source.withheld:
        xml_listing.withhold(entry, State.HIDDEN, source.withheld)
    elif entry.description is None:
        xml_listing.withhold(entry, State.DROPPED, _NO_DESCRIPTION)
    else:
        xml_listing.show(entry)
    return entry


def _settle(namesakes: list[Entry]) -> None:
    """Files are read all at once, and the one that arrives last wins. Any file replaces a built-in skill."""
    contenders = {file: entry for entry in namesakes if (file := entry.file)}
    chosen = next(
        (file for file, entry in contenders.items() if entry.state is State.FULL), next(iter(contenders))
    )
    rival = next((file for file in contenders if file.read() != chosen.read()), None)
    for entry in namesakes:
        if entry.file and rival:
            entry.unpredictable = True
            text = "several skills have this name, and OpenCode picks one by chance at each start"
            reason = Reason(
                text, "rename or remove all but one", (rival if entry.file is chosen else chosen).path
            )
        elif entry.file:
            reason = Reason("an identical copy is listed instead", path=chosen.path)
        else:
            reason = Reason("a skill of the same name replaces it", path=chosen.path)
        if entry.state is State.FULL and entry.file is not chosen:
            xml_listing.withhold(entry, State.SHADOWED, reason)
        elif entry.state is State.FULL and rival:
            entry.reason = reason
