"""Walks a syntax tree in order, with variables, branches and calls. A front end says what each node means."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar

from tree_sitter import Node

from skillyard.checks.audit.flow import signs
from skillyard.checks.audit.flow.effects import Stealth
from skillyard.checks.audit.flow.machine import Machine
from skillyard.checks.audit.flow.values import (
    MODULE,
    NOTHING,
    UNKNOWN,
    Function,
    Origin,
    Value,
    collection,
    mixed,
    tainted,
)
from skillyard.checks.audit.limits import BUNDLE_BYTES, MAX_NESTING, Tangled
from skillyard.checks.audit.patterns import as_text

_CHARACTERS_PER_STEP = 1000
_STEPS_PER_SIGN = 20
_SMALL_FUNCTION_BYTES = 1000
_CALLS_LOOKED_AHEAD = 30
_MOST_ROUNDS = 24
_SMALL_LOOP_BYTES = 200
_LARGEST_PLAIN_PART = 1000
_ENDLESS = re.compile(rb"while ?\(? ?(?:[Tt]rue|1|:|sleep)\W")
_LEAVES = re.compile(rb"\b(?:break|return)\b")
_PRIVATE_PARAMETER = re.compile(r"(?i)mnemonic|(?:seed|recovery)_?phrase|seed_?words")
_WORD = re.compile(r"[\w$]+")
_TELLING = re.compile(r"[/~|=]|\.[a-z]|[A-Z]_[A-Z]|\w{20}|curl|wget|\b(?:env|rm|sh|bash)\b")


class Walker:
    """A method `on_TYPE` gives the value of a node of that type. Any other node mixes its children."""

    BRANCHES: ClassVar[frozenset[str]] = frozenset()
    SKIPS_INERT: ClassVar[bool] = False
    _handlers: ClassVar[dict[str, Callable[[Any, Node], Value]]]

    def __init_subclass__(cls) -> None:
        cls._handlers = {name[3:]: getattr(cls, name) for name in dir(cls) if name.startswith("on_")}
        cls._handlers |= dict.fromkeys(cls.BRANCHES, cls.branch)

    def __init__(self, machine: Machine, source: bytes, stdin: Value = NOTHING):
        self.machine = machine
        self.source = source
        self.stdin = stdin
        self.file = machine.file
        self.given = stdin.opaque()
        """The arguments and input of a script that another one starts."""
        self.frames: list[dict[str, Value]] = [{}]
        self.functions: dict[str, Function] = {}
        self.constructors: dict[str, Function] = {}
        self.results: list[Value] = []
        """What the function at hand returns."""
        self._uncalled: dict[Function, None] = {}
        self._defined: set[Function] = set()
        self._inert: dict[Function, bool] = {}
        self._running: set[Function] = set()
        self._remembered: dict[object, Value] = {}
        self._is_optional = False
        self._rounds_left = _MOST_ROUNDS
        is_bundle = self.SKIPS_INERT and len(source) > BUNDLE_BYTES
        self._signs = list(self._paid(signs.offsets_in_bundle(source))) if is_bundle else None

    def _paid(self, offsets: Iterable[int]) -> Iterator[int]:
        """A source or sink costs far more to follow and judge than its few nodes."""
        for offset in offsets:
            self.machine.scan.spend(_STEPS_PER_SIGN)
            yield offset

    def run(self, root: Node) -> Value:
        output = self.value(root)
        while self._uncalled:  # another file, or the agent, may call them
            function = next(iter(self._uncalled))
            del self._uncalled[function]
            self.invoke(function, ())
        return output

    def start(self, root: Node, arguments: Sequence[Value]) -> Value:
        """Follows the top level alone, for another file that imports or starts this one."""
        raise NotImplementedError

    def adopt(self, other: "Walker") -> None:
        self.functions = other.functions | self.functions
        self.constructors = other.constructors | self.constructors

    def value(self, node: Node | None) -> Value:
        if node is None or (self._signs is not None and self._is_filler(node, _LARGEST_PLAIN_PART)):
            return UNKNOWN
        machine = self.machine
        if machine.nesting >= MAX_NESTING:
            raise Tangled(f"this code is nested deeper than the limit of {MAX_NESTING} levels")
        machine.nesting += 1
        handler = self._handlers.get(node.type)
        value = handler(self, node) if handler else self.children(node)
        machine.nesting -= 1
        machine.scan.spend(1 + len(value.text) // _CHARACTERS_PER_STEP + len(value.items))
        return value

    def _is_filler(self, node: Node, size: int) -> bool:
        """Whether it is a part of a bundle that is above this size and has no source or sink."""
        start, end, offsets = node.start_byte, node.end_byte, self._signs or ()
        return end - start > size and bisect_left(offsets, start) == bisect_left(offsets, end)

    def values(self, nodes: Iterable[Node]) -> list[Value]:
        return [self.value(node) for node in nodes if node.type != "comment"]

    def children(self, node: Node) -> Value:
        values = self.values(node.named_children)
        return values[0] if len(values) == 1 else mixed(values)

    def field(self, node: Node, name: str) -> Value:
        return self.value(node.child_by_field_name(name))

    def text(self, node: Node | None) -> str:
        return as_text(self.source[node.start_byte : node.end_byte]) if node else ""

    def field_text(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    def at(self, node: Node) -> None:
        self.machine.at((node.start_byte, node.end_byte))

    def branch(self, node: Node) -> Value:
        outer, self._is_optional = self._is_optional, True
        value = self.children(node)
        self._is_optional = outer
        return value

    def on_while_statement(self, node: Node) -> Value:
        start = self.source[node.start_byte : node.start_byte + 20]
        is_endless = _ENDLESS.match(start) and not _LEAVES.search(self.source, node.start_byte, node.end_byte)
        with self.machine.stealthily(Stealth.REPEATED, when=bool(is_endless)):
            return self.branch(node)

    def rounds(self, items: Sequence[Value], body: Node | None) -> Sequence[Value]:
        """What a loop's variable holds. A short loop in a script is followed once for each item."""
        is_small = body and body.end_byte - body.start_byte <= _SMALL_LOOP_BYTES
        is_short = self.machine.is_short or (self.machine.is_in_script and is_small)
        if not (is_short and 0 < len(items) <= self._rounds_left):
            return [mixed(items)]
        self._rounds_left -= len(items)
        return items

    def lookup(self, name: str) -> Value | None:
        for frame in reversed(self.frames):
            if name in frame:
                return frame[name]
        return None

    def assign(self, name: str, value: Value, *, is_local: bool = True) -> None:
        holders = () if is_local else (frame for frame in reversed(self.frames) if name in frame)
        frame = next(iter(holders), self.frames[-1 if is_local else 0])
        if self._is_optional and name in frame:  # the branch may not be taken
            value = value.plus(frame[name].taints)
        frame[name] = value

    def define(self, function: Function, name: str = "") -> Value:
        if function not in self._defined:
            self._defined.add(function)
            self._uncalled[function] = None
        if name:
            self.functions[name] = function
        return Value(function=function)

    def invoke(self, function: Function, arguments: Sequence[Value], named: Value = NOTHING) -> Value:
        if function.home is not self:
            function.home.stdin = self.stdin
            with self.machine.visiting(function.home.file):
                return function.home.invoke(function, arguments, named)
        # Most text is of no interest, and without it one walk of the function serves many calls.
        matters = _matters if self._signs is None else _may_be_private_or_foreign
        arguments = [argument if matters(argument) else UNKNOWN for argument in arguments]
        named = named if matters(named) else NOTHING
        given = mixed([*arguments, named])
        key = (function, self.machine.context.stealth, self.stdin, named, *arguments)
        if key in self._remembered:
            return self._remembered[key]
        may_stop = not given.taints or self._signs is not None
        if function in self._running or (may_stop and self.machine.nesting > MAX_NESTING // 2):
            return given.opaque()
        self._uncalled.pop(function, None)
        is_large = function.body.end_byte - function.body.start_byte > _SMALL_FUNCTION_BYTES
        if (
            self.SKIPS_INERT
            and not self.machine.is_short
            and self._is_inert(function)
            and (is_large or not given.taints)
        ):
            return given
        self._running.add(function)
        outer = self.results, self._is_optional, self.machine.span
        self.results, self._is_optional = [], False
        self.frames.append(self.bound(function.parameters, arguments, named))
        result = self.result_of(function.body)
        self.frames.pop()
        self.results, self._is_optional, self.machine.span = outer
        self._running.remove(function)
        self._remembered[key] = result
        return result

    def result_of(self, body: Node) -> Value:
        return self.value(body)

    def _is_inert(self, function: Function, depth: int = 0) -> bool:
        """Whether it can reach no source or sink, so that at most it hands back what it is given."""
        if function.home is not self:
            return function.home._is_inert(function, depth)
        if self._signs is not None:  # its short names mean something else in each scope
            return self._is_filler(function.body, 0)
        if function not in self._inert:
            code = self.source[function.body.start_byte : function.body.end_byte]
            self.machine.scan.spend(len(code) // _CHARACTERS_PER_STEP)
            self._inert[function] = depth < _CALLS_LOOKED_AHEAD and not signs.has_source_or_sink(code)
            for name in set(_WORD.findall(as_text(code))) if self._inert[function] else ():
                value, called = self.lookup(name), self.functions.get(name)
                called = called or self.constructors.get(name) or (value.function if value else None)
                is_live = value and (
                    value.taints
                    or value.name == MODULE
                    or signs.has_source_or_sink(f"{value.name} {value.text}")
                )
                if is_live or (called and not self._is_inert(called, depth + 1)):
                    self._inert[function] = False
                    break
        return self._inert[function]

    def bound(
        self, parameters: Sequence[Sequence[str]], arguments: Sequence[Value], named: Value
    ) -> dict[str, Value]:
        frame = {}
        for index, names in enumerate(parameters):
            for name in names:
                if name.startswith("*"):
                    frame[name[1:]] = collection([*arguments[index:], *named.items])
                elif index < len(arguments):
                    frame[name] = (len(names) > 1 and arguments[index].field(name)) or arguments[index]
                else:
                    frame[name] = named.field(name) or self._by_name(name)
        return frame

    def _by_name(self, parameter: str) -> Value:
        """What a caller outside the skill would hand over."""
        is_private = self.machine.is_short and _PRIVATE_PARAMETER.fullmatch(parameter)
        return tainted(Origin.PRIVATE, f"the user's {parameter}") if is_private else UNKNOWN


def _may_be_private_or_foreign(value: Value) -> bool:
    return value.is_private_or_foreign or value.text.startswith(("http", "~"))


def _matters(value: Value) -> bool:
    return bool(value.taints or value.function or "." in value.name or _TELLING.search(value.text))
