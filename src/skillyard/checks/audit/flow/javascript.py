"""The front end for JavaScript and TypeScript."""

from tree_sitter import Node

from skillyard.checks.audit.decoding import hides_letters
from skillyard.checks.audit.flow.coding import decoded
from skillyard.checks.audit.flow.expressions import Expressions
from skillyard.checks.audit.flow.library import module_named
from skillyard.checks.audit.flow.values import NOTHING, Value, joined
from skillyard.checks.audit.passage import Language


class JavaScript(Expressions):
    LANGUAGE = Language.JAVASCRIPT
    BRANCHES = frozenset({"if_statement", "try_statement", "switch_statement"})

    on_this = on_import = on_shorthand_property_identifier = Expressions.on_identifier
    on_array = Expressions.sequence
    on_unary_expression = Expressions.test
    on_object = Expressions.mapping
    on_number = Expressions.number
    on_string_fragment = on_escape_sequence = Expressions.piece
    on_binary_expression = Expressions.binary
    on_augmented_assignment_expression = Expressions.augmented
    on_for_in_statement = Expressions.loop
    on_function_declaration = on_function_expression = Expressions.function
    on_arrow_function = on_method_definition = on_generator_function_declaration = Expressions.function

    def on_program(self, node: Node) -> Value:
        self.values(sorted(node.named_children, key=lambda child: child.type != "function_declaration"))
        return NOTHING

    on_statement_block = on_program

    def on_string(self, node: Node) -> Value:
        value = joined(self.values(node.named_children))
        return decoded(value, value.text) if hides_letters(self.text(node)) else value

    on_template_string = on_string

    def on_type_annotation(self, node: Node) -> Value:
        return NOTHING

    on_type_alias_declaration = on_interface_declaration = on_ambient_declaration = on_type_annotation

    def on_as_expression(self, node: Node) -> Value:
        return self.value(node.named_children[0])

    def on_member_expression(self, node: Node) -> Value:
        return self.member(self.field(node, "object"), Value(self.field_text(node, "property")))

    def on_subscript_expression(self, node: Node) -> Value:
        return self.member(self.field(node, "object"), self.field(node, "index"))

    def on_call_expression(self, node: Node) -> Value:
        listed = node.child_by_field_name("arguments")
        children = listed.named_children if listed and listed.type == "arguments" else filter(None, [listed])
        callee = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        return self.call(node, callee, self.values(children), NOTHING)

    on_new_expression = on_call_expression

    def on_variable_declarator(self, node: Node) -> Value:
        return self.store(node.child_by_field_name("name"), self.field(node, "value"))

    def on_assignment_expression(self, node: Node) -> Value:
        return self.store(node.child_by_field_name("left"), self.field(node, "right"), is_local=False)

    def on_export_statement(self, node: Node) -> Value:
        value = self.children(node)
        if any(child.type == "default" for child in node.children):
            self.assign("default", value)
        return NOTHING

    def on_import_statement(self, node: Node) -> Value:
        source = self.field(node, "source")
        module = self.imported(source.text) or module_named(source)
        clauses = [child for child in node.named_children if child.type == "import_clause"]
        for part in (part for clause in clauses for part in clause.named_children):
            if part.type == "named_imports":
                for item in part.named_children:
                    name = item.child_by_field_name("alias") or item.child_by_field_name("name")
                    self.store(name, self.member(module, Value(self.field_text(item, "name"))))
            else:
                self.store(part, module)
        return NOTHING
