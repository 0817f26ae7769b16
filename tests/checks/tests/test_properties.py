"""What must hold for any reports and any text."""

import contextlib
import io
import json
import re
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gate import pipeline
from gate.checks.tests.formats import read_tests
from gate.core import console
from gate.core.environment import Environment
from gate.core.model import GateError
from gate.core.options import Options
from gate.publish import markup
from gate.repo.workspace import open_workspace
from support.reports import case, junit

NOT_XML = re.compile("[\ufffe\uffff]")
RANK = {"PASS": 0, "BLOCK": 1, "ERROR": 1}
records = st.lists(
    st.tuples(
        st.sampled_from(["a::x", "a::y", "a::z", "b::x", "c::w"]),
        st.sampled_from(["pass", "pass", "fail", "skip", "flaky"]),
    ),
    min_size=1,
    max_size=8,
)
PIECES = [
    "::",
    "##[",
    "error",
    "]",
    "\n",
    "\r",
    " ",
    "`",
    "```",
    "<b>",
    "|",
    "*",
    "_",
    "@a",
    "#1",
    "[a](b)",
    "&amp;",
    "\\",
    "\x1b[0m",
    "\x85",
    "~~",
    "1.",
    "-",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)


def report_of(shards, base, missing=()):
    """The whole pipeline, in this process, since a property takes many runs."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = {f"head-{index}.xml": shard for index, shard in enumerate(shards)}
        for file, content in (files | {"base.xml": base}).items():
            if file not in missing:
                (folder / file).write_text(junit(*(case(*record) for record in content)))
        environment = Environment(*[""] * len(Environment._fields))
        with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())):
            pipeline.check(Options(tests=tuple(files), baseline=("base.xml",)), open_workspace(environment, cwd=folder))
        return json.loads((folder / "gate-out/report.json").read_text()) | {"evidence": None}


@given(records, records, st.data())
def test_order_and_sharding_do_not_change_the_report(head, base, data):
    shuffled, cut = data.draw(st.permutations(head)), data.draw(st.integers(0, len(head)))
    assert report_of([shuffled[:cut], shuffled[cut:]], base[::-1]) == report_of([head], base)


@given(records, records, st.integers(0, 7))
def test_turning_a_test_red_never_improves_the_verdict(head, base, index):
    assume(index < len(head) and head[index][1] == "pass")
    worse = [*head[:index], (head[index][0], "fail"), *head[index + 1 :]]
    assert RANK[report_of([worse], base)["verdict"]] >= RANK[report_of([head], base)["verdict"]]


@given(records, st.sampled_from(["head-0.xml", "head-1.xml", "base.xml"]))
def test_deleting_a_named_report_is_an_error(head, missing):
    assert report_of([head, head], head, [missing])["verdict"] == "ERROR"


@given(records, st.booleans(), st.data())
def test_a_report_cut_short_is_refused(head, as_json, data):
    tests = [{"name": name, "status": "passed"} for name, _ in head]
    whole = (
        json.dumps({"results": {"tests": tests}}, indent=1) if as_json else junit(*(case(*one) for one in head)).strip()
    )
    with pytest.raises(GateError):
        read_tests(whole[: data.draw(st.integers(0, len(whole) - 1))].encode(), "report")


@given(texts)
def test_no_text_becomes_a_workflow_command(text):
    safe = console.inert(text)
    assert "##[" not in safe
    assert not any(line.lstrip().startswith("::") for line in safe.splitlines())


@given(texts)
def test_no_text_becomes_markup(text):
    prose = markup.text(text)
    page = f"a{prose}\n\n| a | b |\n|-|-|\n| {prose} | {markup.code(text)} |\n\n"
    page += f"{markup.block(text)}\n\n- a {prose}\n\n{prose}"
    rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(page)
    tags = [element.tag for element in ElementTree.fromstring(f"<div>{NOT_XML.sub('', rendered)}</div>").iter()]
    structure = [tag for tag in tags if tag not in ("code", "p")]
    assert structure == ["div", "table", "thead", "tr", "th", "th", "tbody", "tr", "td", "td", "pre", "ul", "li"]
