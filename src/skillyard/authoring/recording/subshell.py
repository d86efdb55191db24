"""A shell that notes each command, its folder and its exit status.

It reads none of the user's start-up files, so it cannot touch their history, and no step depends on an alias.
"""

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from skillyard.agents.demonstration import Act
from skillyard.errors import UnusableInput
from skillyard.util.executables import find_program

_STANDARD_ERROR = 2
_BASH = r"""
unset HISTFILE HISTIGNORE HISTTIMEFORMAT PROMPT_COMMAND
HISTCONTROL=ignorespace HISTSIZE=10000 PS1='(recording) \W \$ '
shopt -s cmdhist lithist
history -c
_skillyard_note() {
  local result=$? entry
  entry=$(builtin history 1)
  if [[ $entry != "$_skillyard_entry" ]]; then
    printf '%s\0%s\0%s\0' "$result" "$_skillyard_folder" "${entry#*[0-9][ *] }" >>"$_skillyard_notes"
  fi
  _skillyard_entry=$entry _skillyard_folder=$PWD
}
PROMPT_COMMAND=_skillyard_note
"""
_ZSH = r"""
unset HISTFILE ZDOTDIR
PS1='(recording) %1~ %# '
setopt interactive_comments
preexec() { _skillyard_entry=$1 _skillyard_folder=$PWD }
precmd() {
  local result=$?
  if [[ -n $_skillyard_entry && $_skillyard_entry != ' '* ]]; then
    printf '%s\0%s\0%s\0' "$result" "$_skillyard_folder" "$_skillyard_entry" >>"$_skillyard_notes"
  fi
  _skillyard_entry=
}
"""
_NOTE = re.compile(r"(\d+)\0([^\0]*)\0([^\0]*)\0")


def program(env: Mapping[str, str]) -> Path:
    wanted = env.get("SHELL", "")
    if Path(wanted).stem in ("bash", "zsh") and (found := find_program(wanted)):
        return found
    raise UnusableInput(
        f"Only bash and zsh can be recorded, and SHELL is {wanted or 'not set'}. "
        "Set SHELL=bash for this command, or record an agent's conversation instead."
    )


def run(shell: Path, folder: Path, env: Mapping[str, str]) -> list[Act]:
    """Returns when the user leaves the shell. What it prints goes to stderr, and is not recorded."""
    with tempfile.TemporaryDirectory(prefix="skillyard-") as scratch:
        notes, start_up = Path(scratch, "notes"), Path(scratch, ".zshrc")
        notes.touch()
        script = _ZSH if shell.stem == "zsh" else _BASH
        start_up.write_bytes(os.fsencode(f"_skillyard_notes={shlex.quote(notes.as_posix())}{script}"))
        options = ["--no-global-rcs"] if shell.stem == "zsh" else ["--rcfile", str(start_up)]
        own = {"ZDOTDIR": scratch} if shell.stem == "zsh" else {"HISTFILE": os.devnull}
        try:
            subprocess.run([shell, *options, "-i"], cwd=folder, env={**env, **own}, stdout=_STANDARD_ERROR)
        except OSError as error:
            raise UnusableInput(f"{shell} could not be started: {error.strerror}.") from None
        noted = _NOTE.findall(notes.read_bytes().decode(errors="replace"))
    return [Act("run", command, place, status == "0") for status, place, command in noted]
