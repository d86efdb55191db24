"""The way forward for `add` when only some of the skills cannot be taken."""

import shlex
from collections.abc import Sequence

import click

from skillyard.cli.terminal import Styled, say
from skillyard.errors import Refusal
from skillyard.install.resolver import SourceResolver
from skillyard.inventory import keys
from skillyard.sources.failures import UnsafeSkill
from skillyard.sources.offer import Offer
from skillyard.sources.selection import Selection, folder_name, is_excluded
from skillyard.util import credentials

_TYPED = "skillyard.typed"
_MAX_CAUSES = 10


class RememberingCommand(click.Command):
    """Keeps its arguments as they were typed, so that a message can give the whole command."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_TYPED] = [word for word in args if word != "--"]
        return super().parse_args(ctx, args)


def command_without(names: Sequence[str]) -> str:
    context = click.get_current_context()
    source = context.params["source"]
    typed = [credentials.public(word) if word == source else word for word in context.meta[_TYPED]]
    excludes = [word for name in dict.fromkeys(names) for word in ("--exclude", name)]
    return shlex.join(["skillyard", "add", *typed, *excludes])


def tell_idle_patterns(offer: Offer, exclude: Sequence[str]) -> None:
    for pattern in exclude:
        if all(is_excluded(skill, [pattern]) is None for skill in offer.skills):
            say(Styled(f"--exclude {pattern} matches no skill of {offer.source}.", "yellow"), err=True)


def safe_selection(
    resolver: SourceResolver,
    offer: Offer,
    exclude: Sequence[str],
    agents: Sequence[str],
    alias: str | None = None,
) -> Selection:
    """Raises a Refusal that names every unsafe skill, and the command that leaves them out."""
    unsafe: dict[str, UnsafeSkill] = {}
    while True:
        try:
            selection = resolver.select_all(offer, [*exclude, *unsafe], agents)
            for skill in selection.skills:
                offer.check_safe(skill)
                if alias is None and not keys.is_name(folder_name(skill)):
                    cause = f"{skill.name!r} cannot be the name of a skill's folder. Add it with `--as NAME`."
                    raise UnsafeSkill(skill.name, cause)
            break
        except UnsafeSkill as error:
            unsafe[error.name] = error
    if not unsafe:
        return selection
    lines = [str(error) for error in unsafe.values()][:_MAX_CAUSES]
    if selection.skills:
        lines += ["To install the rest, run:", f"  {command_without(list(unsafe))}"]
    raise Refusal("\n".join(lines))
