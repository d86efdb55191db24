"""The front end for Python."""

from tree_sitter import Node

from skillyard.checks.audit.flow.coding import decoded
from skillyard.checks.audit.flow.expressions import Expressions
from skillyard.checks.audit.flow.values import NOTHING, Value, collection, joined
from skillyard.checks.audit.passage import Language


class Python(Expressions):
    LANGUAGE = Language.PYTHON
    BRANCHES = frozenset({"if_statement", "try_statement", "match_statement"})

    on_yield = Expressions.on_return_statement
    on_module = on_block = Expressions.statements
    on_list = on_tuple = on_set = on_expression_list = Expressions.sequence
    on_comparison_operator = on_not_operator = Expressions.test
    on_dictionary = Expressions.mapping
    on_integer = Expressions.number
    on_string_content = Expressions.piece
    on_binary_operator = Expressions.binary
    on_augmented_assignment = Expressions.augmented
    on_for_statement = on_for_in_clause = Expressions.loop
    on_function_definition = on_lambda = Expressions.function

    def on_string(self, node: Node) -> Value:
        return joined(self.values(node.named_children[1:-1]))

    def on_concatenated_string(self, node: Node) -> Value:
        return joined(self.values(node.named_children))

    def on_interpolation(self, node: Node) -> Value:
        return self.field(node, "expression")

    def on_attribute(self, node: Node) -> Value:
        return self.member(self.field(node, "object"), Value(self.field_text(node, "attribute")))

    def on_subscript(self, node: Node) -> Value:
        owner, index = self.field(node, "value"), node.child_by_field_name("subscript")
        if self.text(index) == "::-1":
            return decoded(owner, owner.text[::-1]) if len(owner.text) > 1 else owner
        return self.member(owner, self.value(index))

    def on_call(self, node: Node) -> Value:
        listed = node.child_by_field_name("arguments")
        children = listed.named_children if listed and listed.type == "argument_list" else [listed]
        arguments, keys, items = [], [], []
        for child in filter(None, children):
            if child.type == "keyword_argument":
                keys.append(self.field_text(child, "name"))
                items.append(self.field(child, "value"))
            elif child.type != "comment":
                arguments.append(self.value(child))
        named = collection(items, keys) if keys else NOTHING
        return self.call(node, node.child_by_field_name("function"), arguments, named)

    def on_assignment(self, node: Node) -> Value:
        return self.store(node.child_by_field_name("left"), self.field(node, "right"))

    def on_named_expression(self, node: Node) -> Value:
        return self.store(node.child_by_field_name("name"), self.field(node, "value"))

    def on_as_pattern(self, node: Node) -> Value:
        value = self.value(node.named_children[0])
        self.assign(self.field_text(node, "alias"), value)
        return value

    def on_list_comprehension(self, node: Node) -> Value:
        body, clauses = node.child_by_field_name("body"), node.named_children[1:]
        listed = clauses[0].child_by_field_name("right") if len(clauses) == 1 else None
        if (
            self.machine.is_short
            and listed
            and listed.type in ("list", "tuple")
            and node.type.startswith("list")
        ):
            results = []
            for each in self.rounds(self.value(listed).items, body):
                self.store(clauses[0].child_by_field_name("left"), each)
                results.append(self.value(body))
            return collection(results)
        self.values(clauses)
        item = self.value(body)
        return Value(item.text, item.taints)

    on_dictionary_comprehension = on_set_comprehension = on_generator_expression = on_list_comprehension

    def on_import_statement(self, node: Node) -> Value:
        module = node.child_by_field_name("module_name")
        if any(child.type == "wildcard_import" for child in node.named_children):
            everything = self.imported(self.text(module)) or NOTHING
            self.frames[-1].update(zip(everything.keys, everything.items, strict=True))
        for imported in node.children_by_field_name("name"):
            name = self.text(imported.child_by_field_name("name") or imported)
            if module:
                owner = self.imported(self.text(module)) or Value(name=self.text(module))
                value = self.imported(f"{self.text(module)}.{name}") or self.member(owner, Value(name))
            else:
                value = self.imported(name) or Value(name=name)
            self.assign(self.field_text(imported, "alias") or name, value)
        return NOTHING

    on_import_from_statement = on_import_statement
