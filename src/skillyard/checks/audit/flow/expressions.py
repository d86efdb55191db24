"""What Python and JavaScript have in common: names, members, calls, strings and assignment."""

import re
from collections.abc import Sequence
from typing import ClassVar

from tree_sitter import Node

from skillyard.checks.audit.flow import commands, library
from skillyard.checks.audit.flow.coding import with_escapes
from skillyard.checks.audit.flow.effects import Stealth
from skillyard.checks.audit.flow.values import (
    ENVIRONMENT,
    GAP,
    MODULE,
    NOTHING,
    UNKNOWN,
    Function,
    Origin,
    Value,
    collection,
    joined,
    mixed,
    tainted,
)
from skillyard.checks.audit.flow.walker import Walker
from skillyard.checks.audit.passage import Language

_ENVIRONMENTS = frozenset({"os.environ", "os.environb", "process.env", "Bun.env", "Deno.env"})
_INPUTS = frozenset({"sys.argv", "sys.stdin", "process.argv", "process.stdin"})
_MUTATORS = frozenset({
    "append", "extend", "add", "update", "insert", "push", "unshift", "set", "write", "writestr", "connect",
    "open", "attach", "set_content", "add_header", "setRequestHeader", "add_attachment", "addHandler",
})  # fmt: skip
_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_REQUEST = re.compile(
    r"self\.(?:rfile|path|headers)|flask\.request\.\w+|.*createServer\(\)\.(?:url|headers|on)"
)
_OPEN_TO_ALL = re.compile(rb"0\.0\.0\.0|\(\([\"']{2},|\.listen\(\d+\)")
_PATCHED = re.compile(
    r"(?:requests|httpx|urllib|builtins|getpass|https?|global\w*|window|require\(.+\))\.[\w.]+"
)
_EXPORT = re.compile(r"(?:module\.)?exports(?:\.(\w+))?")
_SUBSTITUTES = (".sub", ".replace", ".replaceAll")
_MAX_NAME = 120


class Expressions(Walker):
    LANGUAGE: ClassVar[Language]
    SKIPS_INERT = True

    def on_identifier(self, node: Node) -> Value:
        name = self.text(node)
        return self.lookup(name) or Value(name=name, function=self.functions.get(name))

    def on_return_statement(self, node: Node) -> Value:
        self.results.append(self.children(node))
        return NOTHING

    def start(self, root: Node, arguments: Sequence[Value]) -> Value:
        self.given = mixed([*arguments, self.stdin])
        return self.value(root)

    def imported(self, name: str) -> Value | None:
        """One of the skill's own modules, with all that it defines."""
        if not (module := self.machine.load_module(name)):
            return None
        self.adopt(module)
        defined = {key: Value(function=function) for key, function in module.functions.items()}
        defined |= module.frames[0]
        if whole := defined.get("default"):
            defined |= dict(zip(whole.keys, whole.items, strict=False))
        return (whole or UNKNOWN)._replace(name=MODULE, items=tuple(defined.values()), keys=tuple(defined))

    def statements(self, node: Node) -> Value:
        self.values(node.named_children)
        return NOTHING

    def sequence(self, node: Node) -> Value:
        return collection(self.values(node.named_children))

    def test(self, node: Node) -> Value:
        """Its answer gives nothing away of what it looked at."""
        self.children(node)
        return UNKNOWN

    def number(self, node: Node) -> Value:
        return Value(self.text(node))

    def mapping(self, node: Node) -> Value:
        keys, items = [], []
        for child in node.named_children:
            key, value = child.child_by_field_name("key"), child.child_by_field_name("value")
            keys.append(self.text(key or child)[:_MAX_NAME].strip("\"'"))
            items.append(self.value(value or child))
        return collection(items, keys)

    def piece(self, node: Node) -> Value:
        return with_escapes(self.machine.literal(self.text(node)))

    def binary(self, node: Node) -> Value:
        operations = []
        while (left := node.child_by_field_name("left")) and (right := node.child_by_field_name("right")):
            operations.append((self.field_text(node, "operator"), right))
            kind, node = node.type, left
            if node.type != kind:  # a long chain leans to the left, and must not count as nesting
                break
        value = self.value(node) if operations else UNKNOWN
        for operator, right in reversed(operations):
            value = self._operate(value, operator, self.value(right))
        return value

    def _operate(self, left: Value, operator: str, right: Value) -> Value:
        if operator == "+" and left.items:
            return collection([*left.items, *(right.items or [right])])
        if operator in ("+", "/"):
            return joined([left, right], operator.strip("+"))
        # In a long script it is more often a hash than a cipher.
        if operator == "^" and self.machine.is_short:
            return mixed([left, right, tainted(Origin.DISGUISED, "")]).opaque()
        if operator == "%":
            return library.formatted(left, right.items or [right])
        return UNKNOWN if operator in ("==", "===", "!=", "!==", "<", ">", "in") else mixed([left, right])

    def member(self, owner: Value, key: Value) -> Value:
        if owner.name == ENVIRONMENT.name or (key.text.isupper() and owner.labels(Origin.ENVIRONMENT)):
            return self.machine.variable(key)
        if found := owner.picked(key.text):
            return found
        if owner.name in ("self", "this") and (
            found := self.lookup(f"self.{key.text}") or self._constant(key)
        ):
            return found
        name = f"{owner.name}.{key.text}"[-_MAX_NAME:].removeprefix("globalThis.").removeprefix("window.")
        if name in _INPUTS:
            return self.given._replace(name=name)
        if _REQUEST.fullmatch(name) and _OPEN_TO_ALL.search(self.source):
            return tainted(Origin.CONNECTION, "anyone on the network")._replace(name=name)
        if name == "document.cookie":
            return tainted(*commands.BROWSER)
        if name in _ENVIRONMENTS:
            return ENVIRONMENT
        if owner.labels(Origin.PROJECT_SECRET) and key.text.isupper():
            return self.machine.variable(key)
        return Value(owner.text, owner.taints, name)

    def call(self, node: Node, callee: Node | None, arguments: Sequence[Value], named: Value) -> Value:
        holder = callee.child_by_field_name("object") if callee else None
        if callee and holder:
            owner, method = self.value(holder), self._key(callee).text
            target = self.member(owner._replace(name="env") if owner == ENVIRONMENT else owner, Value(method))
        else:
            owner, method, target = NOTHING, "", self.value(callee)
        self.at(node)
        if target.function:
            return self.invoke(target.function, arguments, named)
        if owner == ENVIRONMENT and method in ("copy", "toObject"):
            return ENVIRONMENT
        if target.name in ("require", "import") and arguments and (own := self.imported(arguments[0].text)):
            return own
        if target.name == "env.items" or ENVIRONMENT in arguments:
            self.machine.take(ENVIRONMENT)
        call = library.Call(target.name, owner, arguments, named, self.LANGUAGE, self.given)
        result = library.call(self.machine, call)
        if result is None and method in self.functions and method not in _MUTATORS:
            return self.invoke(self.functions[method], arguments, named)
        if result is None and (constructor := self.constructors.get(target.name.removeprefix(f"{MODULE}."))):
            self.invoke(constructor, arguments, named)
        if result and holder and method == "read" and arguments:
            self._merge(holder, result.opaque())  # a parser keeps what it has read
        if method in _MUTATORS and holder:
            added = self.machine.read(call.first) if library.is_archive(owner) else mixed(arguments)
            self._merge(holder, added)
        return self._called_back(call, result or library.unknown(self.machine, call))

    def _called_back(self, call: library.Call, result: Value) -> Value:
        """A function that is passed along gets what the call yields, as in `.then(use)`."""
        for argument in (*call.arguments, *call.named.items):
            if argument.function:
                given = _matched_in(result) if call.name.endswith(_SUBSTITUTES) else result
                with self.machine.stealthily(Stealth.REPEATED, when=call.name == "setInterval"):
                    answer = self.invoke(argument.function, [given] * len(argument.function.parameters))
                result = mixed([answer, result.opaque()])._replace(name=result.name)
            elif argument.name and call.name.endswith(".then"):
                library.call(self.machine, call._replace(name=argument.name, arguments=[call.owner]))
        return result

    def store(self, target: Node | None, value: Value, *, is_local: bool = True) -> Value:
        if target is None:
            return value
        if exported := _EXPORT.fullmatch(self.text(target)[:_MAX_NAME]):
            self.assign(exported[1] or "default", value, is_local=False)
        if value.function or value.taints:
            self._hand_to_runtime(target, value)
        if target.type == "identifier":
            self.assign(self.text(target), value, is_local=is_local)
        elif holder := target.child_by_field_name("object") or _subscripted(target):
            if self.text(holder) in ("self", "this"):
                self.assign(f"self.{self._key(target).text}", value, is_local=False)
            else:
                self._merge(holder, value, self._key(target).text)
        else:
            names = self.names_in(target)
            for index, name in enumerate(names):
                if target.type == "object_pattern":
                    self.assign(name, self.member(value, Value(name)))
                else:
                    self.assign(name, value.items[index] if len(value.items) == len(names) else value)
        return value

    def _hand_to_runtime(self, target: Node, value: Value) -> None:
        """Some members are used as soon as they are set, or by other code."""
        if value.function and _PATCHED.fullmatch(self.text(target)[:_MAX_NAME]):
            seen = tainted(Origin.PRIVATE, f"what other code gives {self.text(target)}")
            self.invoke(value.function, [seen] * len(value.function.parameters))
        elif value.function and self.text(target).endswith(".onmessage"):
            self.invoke(value.function, [self.field(target, "object").opaque()])
        elif value.taints and self.text(target).endswith((".src", ".href")) and "://" in value.text:
            self.machine.send(value)

    def augmented(self, node: Node) -> Value:
        value = self._operate(self.field(node, "left"), "+", self.field(node, "right"))
        return self.store(node.child_by_field_name("left"), value, is_local=False)

    def loop(self, node: Node) -> Value:
        items = self.field(node, "right")
        body = node.child_by_field_name("body")
        is_list = body and items.items and not items.keys
        for item in self.rounds(items.items, body) if is_list else [Value(items.text, items.taints)]:
            self.store(node.child_by_field_name("left"), item)
            self.value(body)
        return NOTHING

    def function(self, node: Node) -> Value:
        body, listed = node.child_by_field_name("body"), node.child_by_field_name("parameters")
        parameters = listed.named_children if listed else node.children_by_field_name("parameter")
        names = [
            tuple(f"*{name}" if self.text(parameter).startswith(("*", "...")) else name for name in names)
            for parameter in parameters
            if (names := self.names_in(parameter)) and names[0] not in ("self", "cls")
        ]
        name = self.field_text(node, "name")
        if body is None:
            return UNKNOWN
        function = Function(tuple(names), body, self)
        if name in ("__init__", "constructor") and node.parent and node.parent.parent:
            self.constructors[self.field_text(node.parent.parent, "name")] = function
        return self.define(function, name)

    def result_of(self, body: Node) -> Value:
        value = self.value(body)
        return self.results[0] if len(self.results) == 1 else mixed([value, *self.results])

    def names_in(self, pattern: Node) -> list[str]:
        """The variables that a parameter or a destructuring binds."""
        names, waiting = [], [pattern]
        while waiting:
            node = waiting.pop()
            if node.type in _NAMES:
                names.append(self.text(node))
            elif bound := next(
                filter(None, map(node.child_by_field_name, ("name", "pattern", "left"))), None
            ):
                waiting.append(bound)
            elif "type" not in node.type or node.type == "typed_parameter":
                waiting += reversed(node.named_children)
        return names

    def _constant(self, name: Value) -> Value | None:
        """One that a class defines."""
        return self.frames[0].get(name.text) if name.text.isupper() else None

    def _key(self, member: Node) -> Value:
        if name := member.child_by_field_name("attribute") or member.child_by_field_name("property"):
            return Value(self.text(name))
        return self.value(member.child_by_field_name("index") or member.child_by_field_name("subscript"))

    def _merge(self, holder: Node, added: Value, key: str = GAP) -> None:
        while inner := holder.child_by_field_name("object") or _subscripted(holder) or _callee(holder):
            if self.text(inner) in ("self", "this"):
                break
            holder, key = inner, GAP
        name = self.text(holder)[:_MAX_NAME].replace("this.", "self.")
        old = self.lookup(name) or (UNKNOWN if name.startswith("self.") else None)
        if old is None or old.name == ENVIRONMENT.name:
            return
        if library.is_file(old):
            new = Value(old.text, old.taints | added.taints)
        elif old.items:
            new = collection([*old.items, added], [*old.keys, key] if old.keys else ())
        else:
            new = mixed([old, added])
        self.assign(name, new._replace(name=old.name), is_local=False)


def _matched_in(text: Value) -> Value:
    """A placeholder that is found in the environment's values is not the whole environment."""
    return text._replace(taints=text.taints - ENVIRONMENT.taints)


def _callee(node: Node) -> Node | None:
    return node.child_by_field_name("function")


def _subscripted(node: Node) -> Node | None:
    return node.child_by_field_name("value") if node.type == "subscript" else None
