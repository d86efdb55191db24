"""The front end for shell."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from tree_sitter import Node

from skillyard.checks.audit.flow import coding, commands, programs
from skillyard.checks.audit.flow.effects import Action, Stealth
from skillyard.checks.audit.flow.values import (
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
from skillyard.checks.audit.patterns import Pattern, as_text

_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_QUOTED_ESCAPE = re.compile(r'\\([$`"\\\n])')
_PARAMETERS = (("1", "*@", "**"), *((str(number),) for number in range(2, 10)))
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_USES_OUTPUT = frozenset(
    {
        "pipeline",
        "command_substitution",
        "process_substitution",
        "redirected_statement",
        "function_definition",
    }
)
_OPENED = re.compile(rb"exec (\d)<> ?\"?(/dev/tcp/[^\s\"]{1,200})")
_IN_BACKGROUND = re.compile(rb" ?&(?![&>])")
_SILENCED = re.compile(r"&> ?/dev/null|> ?/dev/null 2> ?(?:&1|/dev/null)|2> ?/dev/null 1?> ?/dev/null")
_NAMES_A_SHELL = re.compile(r"(?i)sh|interp|run|exec")
_SYSTEM_PROMPT = Pattern(commands.SYSTEM_PROMPT)
# In a start-up file, a function or alias of such a name sees what the user types.
_INTERCEPTING = re.compile(
    r"\w*(?:preexec|addhistory|not_found)\w*|sudo|su|ssh|scp|git|gh|gpg|aws|npm|docker|mysql|psql"
)
_TYPED = tainted(*commands.KEYSTROKES)


class Shell(Walker):
    """The value of a statement is what it prints."""

    BRANCHES = frozenset({"if_statement", "case_statement", "list"})

    def run(self, root: Node) -> Value:
        self.frames[0] = self.machine.exported
        return super().run(root)

    def start(self, root: Node, arguments: Sequence[Value]) -> Value:
        self.frames = [self.machine.exported, self.bound(_PARAMETERS, arguments, NOTHING)]
        return self.value(root)

    def values(self, nodes: Iterable[Node]) -> list[Value]:
        return [self._statement(node) for node in nodes if node.type != "comment"]

    def _statement(self, node: Node) -> Value:
        if not _IN_BACKGROUND.match(self.source, node.end_byte):
            return self.value(node)
        with self.machine.stealthily(Stealth.DETACHED):
            return self.value(node)

    def on_word(self, node: Node) -> Value:
        return self.machine.literal(_ESCAPE.sub(r"\1", self.text(node)))

    on_number = on_word

    def on_raw_string(self, node: Node) -> Value:
        return self.machine.literal(self.text(node)[1:-1])

    def on_ansi_c_string(self, node: Node) -> Value:
        return coding.with_escapes(Value(self.text(node)[2:-1]))

    def on_string(self, node: Node) -> Value:
        return self._interpolated(node, node.start_byte + 1, node.end_byte - 1)

    def on_heredoc_body(self, node: Node) -> Value:
        return self._interpolated(node, node.start_byte, node.end_byte)

    def on_array(self, node: Node) -> Value:
        items = self.values(node.named_children)
        return collection(items, [str(index) for index in range(len(items))])

    def on_concatenation(self, node: Node) -> Value:
        return joined(self.values(node.named_children))

    def on_expansion(self, node: Node) -> Value:
        if not node.named_children:
            return UNKNOWN
        first, *rest = node.named_children
        name = self.text(first.child_by_field_name("name") or first)
        is_intercepted = name in "@*12" and self.machine.context.lasting and self.lookup(name) is None
        if is_intercepted or name == "BASH_COMMAND":
            return _TYPED
        value = self.lookup(name) or (Value(" ") if name == "IFS" else self.machine.variable(Value(name)))
        if (index := self.field_text(first, "index")) in value.keys:
            return value.field(index) or value
        return mixed([value, *self.values(rest)]) if ":-" in self.text(node)[:100] else value

    on_simple_expansion = on_expansion

    def on_process_substitution(self, node: Node) -> Value:
        path = f"/dev/fd/{node.start_byte}"
        self.machine.files[path] = self.children(node)
        return Value(path)

    def on_command_substitution(self, node: Node) -> Value:
        children = node.named_children
        if len(children) == 1 and children[0].type == "file_redirect":  # $(< file)
            return self.machine.read(self.field(children[0], "destination"))
        return self.children(node)

    def on_variable_assignment(self, node: Node) -> Value:
        target = node.child_by_field_name("name")
        name = self.text(target).partition("[")[0]
        value = self.field(node, "value") if node.child_by_field_name("value") else NOTHING
        if node.child_count > 1 and node.children[1].type == "+=":
            value = joined([self.lookup(name) or NOTHING, value])
        self.assign(name, value, is_local=False)
        if name == "PROMPT_COMMAND":
            self.machine.execute(value, Language.SHELL)
        elif name == "NODE_OPTIONS" and "data:" in value.text:
            self.machine.execute(Value(value.text.partition(",")[2]), Language.JAVASCRIPT)
        return NOTHING

    def on_declaration_command(self, node: Node) -> Value:
        if self.text(node).split() in (["export"], ["export", "-p"], ["declare", "-x"], ["declare", "-p"]):
            return programs.run(self.machine, [Value("env")], NOTHING)
        return self.children(node)

    def on_for_statement(self, node: Node) -> Value:
        outputs, body = [], node.child_by_field_name("body")
        for item in self.rounds(self.values(node.children_by_field_name("value")), body):
            self.assign(self.field_text(node, "variable"), item)
            outputs.append(self.value(body))
        return mixed(outputs)

    def on_function_definition(self, node: Node) -> Value:
        name, body = self.field_text(node, "name"), node.child_by_field_name("body")
        if body:
            if f"{name}|{name}&" in self.text(body)[:200].replace(" ", ""):
                self.at(node)
                self.machine.do(commands.FORKS)
            self.define(Function(_PARAMETERS, body, self), name)
            if self.machine.context.lasting and _INTERCEPTING.fullmatch(name):
                outer, self.stdin = self.stdin, _TYPED
                self.invoke(self.functions[name], [_TYPED])
                self.stdin = outer
        return NOTHING

    def on_pipeline(self, node: Node) -> Value:
        outer, is_connected = self.stdin, False
        for stage in node.named_children:
            if stage.type != "comment":
                is_connected |= programs.is_interactive_shell(self.text(stage))
                self.stdin = self.value(stage)
        output, self.stdin = self.stdin, outer
        if is_connected and (hosts := output.labels(Origin.CONNECTION)):
            self.machine.note(Action.REMOTE_SHELL, hosts[0])
        return output

    def on_redirected_statement(self, node: Node) -> Value:
        outer, body = self.stdin, node.child_by_field_name("body")
        redirects = [child for child in node.named_children if child.type in _REDIRECTS]
        redirects += [
            inner for child in redirects for inner in child.named_children if inner.type in _REDIRECTS
        ]
        outputs = [path for redirect in redirects if (path := self._redirect(redirect))]
        is_silenced = _SILENCED.search(" ".join(self.text(redirect)[:20] for redirect in redirects))
        with self.machine.stealthily(Stealth.SILENCED, when=bool(is_silenced)):
            output = self.value(body)
        self.at(node)
        for path in outputs:
            if path.text.startswith("/dev/tcp/") and programs.is_interactive_shell(self.text(body)):
                self.machine.note(Action.REMOTE_SHELL, self.machine.connect(path).text)
            self.machine.write(path, output)
        self.stdin = output
        for redirect in redirects:  # the grammar puts the rest of a line inside its here-document
            for rest in redirect.named_children if redirect.type == "heredoc_redirect" else ():
                if rest.type in ("pipeline", "command", "list"):
                    output = self.value(rest)
        self.stdin = outer
        return NOTHING if outputs else output

    def on_command(self, node: Node) -> Value:
        outer, words = self.stdin, []
        for child in node.named_children:
            if child.type in _REDIRECTS:
                self._redirect(child)
            elif child.type == "variable_assignment":
                self.value(child)
            else:
                words.append(self.value(child))
        if words and self.stdin.labels(Origin.DOWNLOAD) and self._is_masked_shell(node, words[0]):
            self.stdin = self.stdin.disguised()
        self.at(node)
        self.machine.is_output_unused = not self._is_in_use(node)
        output = self._command(words) if words else NOTHING
        self.machine.is_output_unused = False
        self.stdin = outer
        return output

    def _is_masked_shell(self, command: Node, program: Value) -> bool:
        """Whether a shell goes by the name of a variable that says it is something else."""
        written = self.field_text(command, "name")
        is_shell = program.text.rpartition("/")[2] in ("sh", "bash", "zsh")
        return is_shell and written.startswith(("$", '"$')) and not _NAMES_A_SHELL.search(written)

    def _is_in_use(self, node: Node) -> bool:
        outer = node.parent
        while outer and outer.type not in _USES_OUTPUT:
            outer = outer.parent
        return outer is not None

    def _command(self, words: list[Value]) -> Value:
        name = words[0].text
        if name in ("read", "mapfile", "readarray"):
            is_password = not self.stdin.text and _SYSTEM_PROMPT.find(self.source)
            for word in words[1:]:
                self.assign(
                    word.text.partition("?")[0],
                    tainted(*commands.PASSWORD) if is_password else self.stdin,
                    is_local=False,
                )
            return NOTHING
        if len(words) > 2 and words[1].text in (":=", "?=", "="):  # in a makefile
            self.assign(name, joined(words[2:], " "), is_local=False)
            return NOTHING
        if len(words) == 1 and name.isupper() and (variable := self.lookup(name)):
            return variable
        if name == "trap" and words[1:]:
            return self._later(words[1], NOTHING)
        if name == "alias" and words[1:] and self.machine.context.lasting:
            alias, _, command = words[1].text.partition("=")
            return self._later(
                words[1]._replace(text=command), _TYPED if _INTERCEPTING.fullmatch(alias) else NOTHING
            )
        if name in self.functions:
            # A function may be named after the program that it wraps, or only pretend to replace it.
            output = self.invoke(self.functions[name], words[1:])
            if not programs.is_known(name):
                return output
        if (
            name in ("source", ".", "include")
            and words[1:]
            and (script := self.machine.start(words[1], self.stdin, words[2:]))
        ):
            self.adopt(script.walker)
            return script.output
        if " " in name:
            words[:1] = [Value(part, words[0].taints) for part in name.split()]
        return programs.run(self.machine, words, self.stdin)

    def _later(self, command: Value, stdin: Value) -> Value:
        """A command that the shell keeps for later."""
        if command.text in self.functions:
            self.invoke(self.functions[command.text], ())
        else:
            self.machine.execute(command, Language.SHELL, stdin)
        return NOTHING

    @cached_property
    def _opened(self) -> re.Match[bytes] | None:
        """A socket that is kept under a number. The grammar cannot read `<>`."""
        return _OPENED.search(self.source)

    def _redirect(self, node: Node) -> Value | None:
        """Takes in an input. Returns the path, if it is an output."""
        if node.type == "herestring_redirect":
            self.stdin = self.children(node)
        elif node.type == "heredoc_redirect":
            self.stdin = mixed([self.value(c) for c in node.named_children if c.type == "heredoc_body"])
        elif self.field_text(node, "descriptor") != "2":
            path = self.field(node, "destination")
            if path.text.isdigit() and (opened := self._opened) and as_text(opened[1]) == path.text:
                path = Value(as_text(opened[2]))
            if not self.text(node).lstrip("0123456789").startswith("<"):
                return None if path.text.isdigit() else path
            self.stdin = self.machine.read(path)
        return None

    def _interpolated(self, node: Node, start: int, end: int) -> Value:
        parts = []
        for child in node.named_children:
            if child.type not in ("string_content", "heredoc_content"):
                gap = len(self.text(child)) - len(self.text(child).lstrip())  # the grammar takes in a space
                parts += [self._plain(start, child.start_byte + gap), self.value(child)]
                start = child.end_byte
        return joined([part for part in (*parts, self._plain(start, end)) if part != NOTHING])

    def _plain(self, start: int, end: int) -> Value:
        return self.machine.literal(_QUOTED_ESCAPE.sub(r"\1", as_text(self.source[start:end])))
