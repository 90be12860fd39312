"""Sections to one HTML file that needs nothing else, and may ask for nothing else."""

import json
from base64 import b64encode
from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from unspoken.report.blocks import clip, percent, points
from unspoken.report.outline import Section
from unspoken.report.plots import label_colours

_POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src 'unsafe-inline'"


def render(
    title: str, facts: Sequence[str], notes: Sequence[str], sections: Sequence[Section], labels: Sequence[str]
) -> str:
    environment = Environment(
        loader=PackageLoader("unspoken.report", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "points": points, "clip": clip, "kind": lambda x: type(x).__name__}
    environment.policies["json.dumps_function"] = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))
    environment.globals["colours"] = label_colours(labels)
    scripts = [get_plotlyjs(), _asset("page.js")]
    # Only these two scripts may run, so that even a slip in escaping could run nothing.
    allowed = " ".join(f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'" for script in scripts)
    policy = f"{_POLICY}; script-src {allowed}"
    return environment.get_template("page.html").render(
        title=title,
        facts=facts,
        notes=notes,
        sections=sections,
        policy=Markup(policy),
        style=Markup(_asset("page.css")),
        scripts=[Markup(script) for script in scripts],
    )


def _asset(name: str) -> str:
    return (files("unspoken.report") / "assets" / name).read_text(encoding="utf-8")
