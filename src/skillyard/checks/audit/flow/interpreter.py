"""Parses code and hands it to the front end for its language."""

from functools import cache
from importlib import import_module

import tree_sitter

from skillyard.checks.audit.flow import signs
from skillyard.checks.audit.flow.javascript import JavaScript
from skillyard.checks.audit.flow.machine import Machine
from skillyard.checks.audit.flow.python import Python
from skillyard.checks.audit.flow.shell import Shell
from skillyard.checks.audit.flow.values import NOTHING, UNKNOWN, Value, mixed
from skillyard.checks.audit.flow.walker import Walker
from skillyard.checks.audit.passage import Language
from skillyard.checks.audit.scan import SkillScan

_FRONT_ENDS: dict[Language, tuple[type[Walker], str, str]] = {
    Language.SHELL: (Shell, "tree_sitter_bash", "language"),
    Language.PYTHON: (Python, "tree_sitter_python", "language"),
    Language.JAVASCRIPT: (JavaScript, "tree_sitter_javascript", "language"),
    Language.TYPESCRIPT: (JavaScript, "tree_sitter_typescript", "language_typescript"),
}
_CHUNK_BYTES = 512
_STEPS_PER_CHUNK = 40


def interpret(machine: Machine, code: bytes, language: Language, stdin: Value = NOTHING) -> Value:
    if language not in _FRONT_ENDS:
        for effect in signs.guessed_effects(code, machine.scan):
            span = machine.span if machine.context.layer else effect.span
            lasting = effect.lasting or machine.context.lasting
            machine.effects.append(effect._replace(span=span, lasting=lasting))
        return UNKNOWN
    tree = _parse(code, language, machine.scan)
    machine.printed = NOTHING
    output = _FRONT_ENDS[language][0](machine, code, stdin).run(tree.root_node)
    return output if language is Language.SHELL else mixed([machine.printed, stdin.opaque()])


def _parse(code: bytes, language: Language, scan: SkillScan) -> tree_sitter.Tree:
    """The parser is fed in paid pieces, since crafted input can make it read the same bytes over and over."""

    def read(offset: int, _: tree_sitter.Point) -> bytes:
        scan.steps += _STEPS_PER_CHUNK
        return b"" if scan.is_spent else code[offset : offset + _CHUNK_BYTES]

    if language is Language.SHELL:  # the grammar takes quadratic time to recover from a broken pipeline
        scan.spend(code.count(b"|") ** 2 // 25)
    tree = tree_sitter.Parser(_grammar(language)).parse(read)
    scan.spend()
    return tree


@cache
def _grammar(language: Language) -> tree_sitter.Language:
    _, module, function = _FRONT_ENDS[language]
    return tree_sitter.Language(getattr(import_module(module), function)())
