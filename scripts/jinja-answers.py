"""Writes what dbt's own Jinja makes of every filter and test, for __tests__/jinja/answers.test.ts.

    pip install dbt-core && python scripts/jinja-answers.py > __tests__/jinja/answers.json
"""

import json

import jinja2
from dbt.clients.jinja import get_rendered
from dbt_common.clients.jinja import get_environment
from dbt_common.exceptions import DbtRuntimeError

VALUES = [
    "none", "missing", "''", "[]", "{}", "0", "false", "' b a_c '", "'12'", "3", "-2.5", "2.0",
    "['b', 'A', 'b', '']", "[3, 0, 1]", "{'k': 1, 'J': none}", "[{'k': 2}, {'k': 1}, {}]",
]
# The arguments that a filter or a test is tried with, apart from none at all.
ARGUMENTS = {
    "attr": ["'k'"],
    "batch": ["2", "2, 'x'"],
    "default": ["'x'", "'x', true"],
    "dictsort": ["true", "reverse=true"],
    "divisibleby": ["3"],
    "float": ["7"],
    "format": ["'x'"],
    "groupby": ["'k', default=0"],
    "in": ["[]", "[none, '', 0]", "'a12'", "{'12': 1}", "missing"],
    "indent": ["2, true"],
    "int": ["7", "base=16"],
    "join": ["', '", "', ', attribute='k'"],
    "map": ["'upper'", "attribute='k'", "attribute='k', default=0"],
    "reject": ["'none'", "'in', ['b', 1]"],
    "rejectattr": ["'k'", "'k', 'defined'"],
    "replace": ["'a', 'x'"],
    "round": ["0, 'floor'"],
    "sameas": ["none", "false"],
    "select": ["'string'", "'equalto', 'b'"],
    "selectattr": ["'k'", "'k', 'equalto', 1"],
    "slice": ["2", "2, 'x'"],
    "sort": ["true", "case_sensitive=true"],
    "trim": ["' b'"],
    "truncate": ["4, true, '', 0", "5, false, '.', 0"],
    "unique": ["attribute='k'"],
    **dict.fromkeys(["eq", "ne"], ["none", "missing", "''", "0", "[]"]),
    **dict.fromkeys(["equalto", "lt", "le", "gt", "ge", "lessthan", "greaterthan"], ["0", "'12'"]),
}
# These serve HTML or prose, give another answer each time, or ask about Jinja itself. The test checks that we refuse them.
REFUSED = set("center e escape escaped filesizeformat filter forceescape pprint random striptags test urlencode urlize wordwrap xmlattr".split())
OPERATIONS = ["~ 'x'", "+ 1", "* 2", "/ 1", "// 2", "% 2", "** 2", "[0]", "[1:]", ".k"]
# A generator is true even when it gives nothing, so both its truth and its items are printed.
TEMPLATE = (
    "{% set it = EXPRESSION %}{{ 'T' if it else 'F' }}"
    "{{ it | list if it is iterable and it is not string and it is not mapping else it }}"
)


def answer(expression):
    """Zero stands for an error."""
    try:
        return get_rendered(TEMPLATE.replace("EXPRESSION", expression), {})
    except (DbtRuntimeError, TypeError, ValueError, AttributeError, LookupError, AssertionError, ArithmeticError):
        return 0


def forms():
    environment = get_environment()
    for sign, names in ("|", environment.filters), ("is", environment.tests):
        for name in sorted(set(filter(str.isidentifier, names)) - REFUSED):
            yield from (f"{sign} {name}({given})" for given in ["", *ARGUMENTS.get(name, [])])
    yield from OPERATIONS


answers = {form: [answer(f"({value}) {form}") for value in VALUES] for form in forms()}
rows = [f"{json.dumps(form)}:{json.dumps(row, separators=(',', ':'))}" for form, row in answers.items() if any(row)]
head = json.dumps({"jinja": jinja2.__version__, "template": TEMPLATE, "refused": sorted(REFUSED), "values": VALUES})
print(head[:-1] + ', "answers": {\n' + ",\n".join(rows) + "\n}}")
