import json
import pickle
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.checks.coverage.formats import parse_coverage, read_coverage
from gate.checks.coverage.formats.lines import merge
from gate.core.model import GateError
from gate.core.text import ForeignFormatError
from support import coverage_reports as reports
from support.coverage_reports import WITH_LINES, cobertura, coveragepy, go_profile, istanbul_summary, lcov

SKETCH = {"src/a.py": "+.-+", "src/café & co.py": "--+"}
marks = st.text("+-.", max_size=30).map(lambda text: text + "+")
sketches = st.dictionaries(st.sampled_from(["a.py", "src/b.py", "src/é x.py"]), marks, min_size=1)


def read(content):
    return read_coverage(content if isinstance(content, bytes) else content.encode(), "report")


def drawn(content):
    return {path: draw(lines) for path, lines in read(content).files.items()}


def draw(lines):
    executable, covered = lines.executable_lines(), lines.covered_lines()
    return "".join("+" if n in covered else "-" if n in executable else "." for n in range(1, executable[-1] + 1))


@pytest.mark.parametrize("write", WITH_LINES)
@given(sketch=sketches)
def test_every_format_gives_back_what_was_written(write, sketch):
    assert drawn(write(sketch)) == sketch
    assert [lines.last_line for lines in read(write(sketch)).files.values()] == list(map(len, sketch.values()))
    assert pickle.loads(pickle.dumps(read(write(sketch)))) == read(write(sketch))


@pytest.mark.parametrize("write", WITH_LINES)
@pytest.mark.parametrize(("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", " \n\n")])
def test_a_report_reads_alike_however_it_was_saved(write, encoding, ending):
    assert drawn(write(SKETCH).replace("\n", ending).encode(encoding)) == SKETCH


@pytest.mark.parametrize("write", [*WITH_LINES, istanbul_summary])
def test_inspect_counts_files_and_lines(project, write):
    project.write({"report": write(SKETCH)})
    shown = json.loads(project.gate("inspect", "report", "--format", "json").stdout)
    assert [shown[key] for key in ("kind", "files", "lines", "covered")] == ["coverage", 2, 6, 3]


@pytest.mark.parametrize("write", [cobertura, reports.jacoco, reports.clover, reports.istanbul, coveragepy])
def test_a_document_cut_anywhere_is_refused(write):
    whole = write(SKETCH).strip().encode()
    for length in range(len(whole)):
        with pytest.raises(GateError, match="report"):
            read(whole[:length])


def test_lcov_cut_anywhere_but_between_records_is_refused():
    whole = lcov(SKETCH).encode()
    for start in (whole[:length] for length in range(len(whole))):
        if not start.strip().endswith(b"end_of_record"):
            with pytest.raises(GateError):
                read(start)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("SF:a\nDA:1,1\nSF:b\nDA:1,1\nend_of_record\n", "cut short"),
        ("SF:a\nDA:1\nend_of_record\n", "report:3: .*not a line and a count"),
        ("SF:a\nDA:1,1x\nend_of_record\n", "not a line and a count"),
        ("SF:a\nda:1,0\nend_of_record\n", "report:2: not an LCOV line"),
        ("TN:\nDA:1,1\nend_of_record\n", "names no file"),
        ("SF:a\nDA:99999999999,1\nend_of_record\n", "not a line and a count"),
        (cobertura({"a.py": "+"}).replace('number="1"', 'number="99999999999"'), "too large"),
        (reports.istanbul({"a.js": "+"}).replace('"line": 1', '"line": Infinity'), "not finite"),
        ("mode: set\na.go:1.1,2.2 1", "report:2: .*cut short"),
        ("mode: set\na.go:1.1,999999999.2 1 1\n", "end by line"),
        (cobertura({"a.py": "+"}).replace(' hits="1"', ""), "needs numbers"),
        (cobertura({"a.py": "+"}).replace('filename="a.py"', ""), "no `filename`"),
        (cobertura({"a.py": "+++"}).replace("</class>", "</klass>"), "report:7: invalid"),
        (cobertura({"a.py": "++"}).replace('"1"/>', '"1">', 1), "invalid"),
        ('<!DOCTYPE c [<!ENTITY e "x">]><coverage/>', "entity"),
        (istanbul_summary({"a.js": "+"}).replace('"covered": 1', '"covered": 9'), "9 of 1"),
        ("{}", "no file"),
    ],
)
def test_a_broken_report_is_refused_with_its_cause(content, cause):
    with pytest.raises(GateError, match=cause):
        read(content)


@pytest.mark.parametrize("content", [b"Name Stmts Miss", b'{"name": "x"}', b"<html/>", b"<report><bug/></report>"])
def test_other_files_are_foreign_rather_than_broken(content):
    with pytest.raises(ForeignFormatError):
        parse_coverage(content)


@pytest.mark.parametrize(
    "line",
    [
        '<line hits="{1}" number="{0}"/>',
        '<line number="{}" hits="{}" branch="true" condition-coverage="50% (1/2)" />',
        '<line number="{}" hits="{}"><conditions><condition number="7" coverage="0%"/></conditions></line>',
        '<line number="{}" hits="{}.0"/><!-- <line number="9" hits="1"/> -->',
    ],
)
def test_cobertura_lines_in_other_spellings(line):
    assert drawn(cobertura(SKETCH, line=line)) == SKETCH


def test_cobertura_ignores_method_lines_and_comments():
    lines = '<lines><line number="2" hits="1"/></lines>'
    report = cobertura(SKETCH).replace("<methods/>", f"<methods><method>{lines}</method></methods><!-- {lines} -->")
    assert drawn(report) == SKETCH


def test_cobertura_with_method_lines_alone_uses_them():
    report = cobertura(SKETCH).replace("<methods/>", "<methods><method>")
    assert drawn(report.replace("</lines>", "</lines></method></methods>")) == SKETCH


def test_lcov_counts_as_tools_write_them():
    assert drawn("# c\nSF:a\nDA:1,1e+21\nDA:2,-1\nDA:3,NaN\nDA:4,3,sum\nDA:5,0.0\nend_of_record\nEOF") == {"a": "+--+-"}


def test_a_line_that_a_record_repeats_counts_once():
    assert read("SF:a\nDA:1,0\nDA:2,0\nDA:1,5\nDA:2,0\nDA:1,1\nend_of_record\n").files["a"][:2] == (2, 1)


def test_go_counts_statements_and_a_repeated_block_once():
    profile = "mode: count\na.go:1.9,3.9 3 0\na.go:3.9,5.2 1 0\nmode: count\na.go:1.9,3.9 3 7\na.go:1.9,3.9 3 0\n"
    lines = read(profile).files["a.go"]
    assert (lines.total, lines.covered, draw(lines)) == (4, 3, "+++--")


@given(st.sampled_from(WITH_LINES), st.sampled_from(WITH_LINES), st.lists(st.tuples(st.booleans(), st.booleans())))
def test_shards_merge_by_line_in_any_two_formats(first, second, hits):
    shards = ["".join("-+"[pair[side]] for pair in hits) + "-" for side in (0, 1)]
    records = [read(write({"a": shard})).files["a"] for write, shard in zip((first, second), shards, strict=True)]
    merged = merge(records)
    assert draw(merged) == "".join("-+"[any(pair)] for pair in hits) + "-"
    assert (merged.total, merged.covered) == (len(hits) + 1, sum(map(any, hits)))


@pytest.mark.parametrize(
    ("other", "counts"),
    [(coveragepy({"a": "d-+"}), (2, 2)), (lcov({"a": ".+-"}), (2, 1)), (istanbul_summary({"a": "+-"}), (2, 1))],
)
def test_docstrings_and_summaries_add_nothing_to_a_merge(other, counts):
    assert merge([read(coveragepy({"a": "d+-"})).files["a"], read(other).files["a"]])[:2] == counts


@pytest.mark.parametrize("write", [*WITH_LINES, istanbul_summary, go_profile])
@given(at=st.integers(0, 400), length=st.integers(0, 9), noise=st.text('<>"/{}[]:,.-09 \n\0e', max_size=6))
def test_damage_is_refused_or_read_within_bounds(write, at, length, noise):
    whole = write(SKETCH)
    with suppress(GateError):
        assert all(
            0 <= one.covered <= one.total for one in read(whole[:at] + noise + whole[at + length :]).files.values()
        )
