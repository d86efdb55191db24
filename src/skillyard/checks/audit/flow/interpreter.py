"""Parses code and hands it to the front end for its language."""

import time
from collections.abc import Sequence
from functools import cache
from importlib import import_module

import tree_sitter

from skillyard.checks.audit import limits
from skillyard.checks.audit.flow import guessing, signs
from skillyard.checks.audit.flow.javascript import JavaScript
from skillyard.checks.audit.flow.machine import Loaded, Machine
from skillyard.checks.audit.flow.modules import OwnFiles
from skillyard.checks.audit.flow.python import Python
from skillyard.checks.audit.flow.shell import Shell
from skillyard.checks.audit.flow.values import NOTHING, UNKNOWN, Value, mixed
from skillyard.checks.audit.flow.walker import Walker
from skillyard.checks.audit.limits import MAX_MARKS, MAX_PIPES, Tangled
from skillyard.checks.audit.passage import Language, Passage
from skillyard.checks.audit.scan import SkillScan
from skillyard.skill.limits import PastLimit

_FRONT_ENDS: dict[Language, tuple[type[Walker], str, str]] = {
    Language.SHELL: (Shell, "tree_sitter_bash", "language"),
    Language.PYTHON: (Python, "tree_sitter_python", "language"),
    Language.JAVASCRIPT: (JavaScript, "tree_sitter_javascript", "language"),
    Language.TYPESCRIPT: (JavaScript, "tree_sitter_typescript", "language_typescript"),
}
_MARKS = b"()[]{};,.:=+"
_CHUNK_BYTES = 512
_STEPS_PER_CHUNK = 10
_MORE_STEPS = 30  # for a chunk that is read again, or is shell


def new_machine(scan: SkillScan, own_files: OwnFiles, file: str) -> Machine:
    return Machine(scan, interpret, load, own_files, file)


def interpret(machine: Machine, code: bytes, language: Language, stdin: Value = NOTHING) -> Value:
    if machine.is_in_script and machine.context.has_own_place and signs.may_tamper(code):
        guessing.note_telltales(machine, code)
    if language not in _FRONT_ENDS:
        guessing.follow(machine, code)
        return UNKNOWN
    tree = _parse(code, language, machine.scan)
    machine.printed = NOTHING
    output = _FRONT_ENDS[language][0](machine, code, stdin).run(tree.root_node)
    if language is Language.SHELL and machine.is_short and tree.root_node.has_error and b"\n" in code.strip():
        _interpret_lines(machine, code)
    return output if language is Language.SHELL else mixed([machine.printed, stdin.opaque()])


def _interpret_lines(machine: Machine, code: bytes) -> None:
    """The grammar is bash's. In another shell's script it may lose commands that stand alone well enough."""
    start = 0
    for line in code.splitlines(keepends=True):
        if signs.uses_network(line):
            interpret(machine, b" " * start + line, Language.SHELL)
        start += len(line)


def load(machine: Machine, file: Passage, stdin: Value, arguments: Sequence[Value]) -> Loaded | None:
    """Follows the top level of one of the skill's own files. Returns its walker and its output."""
    if file.language not in _FRONT_ENDS or (file.is_guess and not is_well_formed(file, machine.scan)):
        return None
    if file.file not in machine.trees:
        machine.trees[file.file] = _parse(file.data, file.language, machine.scan)
    walker = _FRONT_ENDS[file.language][0](machine, file.data, stdin)
    machine.printed = NOTHING
    output = walker.start(machine.trees[file.file].root_node, arguments)
    return Loaded(walker, output if file.language is Language.SHELL else machine.printed)


def is_well_formed(code: Passage, scan: SkillScan) -> bool:
    try:
        return not _parse(code.data, code.language, scan).root_node.has_error
    except Tangled:
        return False


def _parse(code: bytes, language: Language, scan: SkillScan) -> tree_sitter.Tree:
    """The parser is fed in paid pieces, since crafted input can make it read the same bytes over and over."""

    furthest, is_dear = -1, language is Language.SHELL
    deadline = time.thread_time() + limits.MAX_PARSE_SECONDS

    def read(offset: int, _: tree_sitter.Point) -> bytes:
        nonlocal furthest
        scan.steps += _STEPS_PER_CHUNK + (_MORE_STEPS if offset <= furthest or is_dear else 0)
        furthest = max(furthest, offset)
        is_over = scan.is_spent or time.thread_time() > deadline
        return b"" if is_over else code[offset : offset + _CHUNK_BYTES]

    if len(code) > MAX_MARKS and len(code) - len(code.translate(None, _MARKS)) > MAX_MARKS:
        raise Tangled(f"this code has more than the limit of {MAX_MARKS:,} punctuation marks")
    if language is Language.SHELL:  # the grammar takes quadratic time to recover from a broken pipeline
        if (pipes := code.count(b"|")) > MAX_PIPES:
            raise Tangled(f"this code has more than the limit of {MAX_PIPES:,} pipes")
        scan.spend(pipes**2 // 25)
    tree = tree_sitter.Parser(_grammar(language)).parse(read)
    scan.spend()
    if time.thread_time() > deadline:
        raise PastLimit(f"this code takes more than the limit of {limits.MAX_PARSE_SECONDS} s to parse")
    return tree


@cache
def _grammar(language: Language) -> tree_sitter.Language:
    _, module, function = _FRONT_ENDS[language]
    return tree_sitter.Language(getattr(import_module(module), function)())
