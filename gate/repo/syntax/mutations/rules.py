"""Mutation operators as data, and what each language calls the nodes that they apply to."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

# Each operator's kind and replacement. Arithmetic keeps its precedence, so the expression keeps its shape.
SWAPS = {
    **{old: ("boundary", new) for old, new in {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}.items()},
    **{old: ("logic", new) for old, new in {"and": "or", "or": "and", "&&": "||", "||": "&&"}.items()},
    **{
        old + suffix: ("arithmetic", new + suffix)
        for old, new in {"+": "-", "-": "+", "*": "/", "/": "*", "//": "*", "%": "*", "<<": ">>", ">>": "<<"}.items()
        for suffix in ("", "=")
    },
    "++": ("arithmetic", "--"),
    "--": ("arithmetic", "++"),
    **{
        old: ("comparison", new)
        for pair in (("==", "!="), ("===", "!=="), ("is", "is not"), ("in", "not in"))
        for old, new in (pair, pair[::-1])
    },
}
BOOLEANS = {"True": "False", "False": "True", "true": "false", "false": "true"}

NUMBERS = ("integer", "float", "number", "int_literal", "float_literal")
STRINGS = ("string", "concatenated_string", "template_string", "interpreted_string_literal", "raw_string_literal")
BINARY = ("comparison_operator", "boolean_operator", "binary_operator", "binary_expression")
UPDATES = ("augmented_assignment", "augmented_assignment_expression", "update_expression")
CALLS = ("call", "call_expression", "new_expression")
BRANCHES = ("if_statement", "elif_clause", "conditional_expression", "ternary_expression", "if_clause")
BLOCKS = ("block", "statement_block", "statement_list")


class Rules(NamedTuple):
    negation: str
    nothing: str  # returned in place of a value; empty if no value suits every type
    removal: str  # stands for a removed statement
    statements: Collection[str]  # those that can be removed, or switched as a whole
    idle: Collection[str]  # nothing inside these is mutated


RULES: Mapping[str, Rules] = {
    "python": Rules(
        "not ({})",
        "None",
        "pass",
        ("expression_statement", "raise_statement", "delete_statement"),
        ("type", "type_alias_statement", "decorator", "assert_statement", "case_pattern", "type_parameter"),
    ),
    "javascript": Rules(
        "!({})",
        "undefined",
        "{{}}",
        ("expression_statement", "throw_statement"),
        (
            *("type_annotation", "type_alias_declaration", "interface_declaration", "type_arguments", "literal_type"),
            *("type_parameters", "enum_declaration", "ambient_declaration", "decorator", "import_statement"),
            "jsx_attribute",
        ),
    ),
    # Go refuses an unused variable or import, so the statement has to stay in sight.
    "go": Rules(
        "!({})",
        "",
        "if false {{ {} }}",
        ("expression_statement", "assignment_statement", "inc_statement", "dec_statement"),
        ("import_declaration", "type_declaration", "array_type", "parameter_list"),
    ),
}
