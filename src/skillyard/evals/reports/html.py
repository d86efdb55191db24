"""One HTML file that needs nothing else and runs no script."""

import json
from functools import cache

import jinja2

from skillyard.agents.turns import Call
from skillyard.evals import summary
from skillyard.evals.results import Result
from skillyard.util.wording import counted, printable_lines


def text(result: Result) -> str:
    return _template().render(
        result=result,
        groups=summary.groups(result),
        takings=summary.takings(result),
        warnings=list(summary.warnings(result)),
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": summary.percent,
        "points": summary.points,
        "counted": counted,
        "visible": printable_lines,
        "arguments": lambda given: json.dumps(given, ensure_ascii=False),
    }
    environment.tests["call"] = lambda step: isinstance(step, Call)
    return environment.get_template("report.html")
