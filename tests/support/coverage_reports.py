"""Coverage reports from a sketch: each file is a string with a mark for each line, `+` hit, `-` missed, `.` neither."""

import json
from xml.sax.saxutils import quoteattr


def percent(covered, lines=100):
    return "+" * covered + "-" * (lines - covered)


def source(lines, start=0):
    """Python in which every line is a different statement."""
    return "".join(f"value_{number} = {number}\n" for number in range(start, start + lines))


def _hits(marks):
    return [(number, int(mark == "+")) for number, mark in enumerate(marks, 1) if mark != "."]


def _numbers(marks, wanted):
    return [number for number, mark in enumerate(marks, 1) if mark == wanted]


def lcov(files):
    return "".join(
        f"TN:\nSF:{path}\n" + "".join(f"DA:{number},{hits}\n" for number, hits in _hits(marks)) + "end_of_record\n"
        for path, marks in files.items()
    )


def cobertura(files, sources=(), line='<line number="{}" hits="{}"/>\n'):
    classes = "".join(
        f"<class filename={quoteattr(path)}><methods/><lines>\n"
        + "".join(line.format(*pair) for pair in _hits(marks))
        + "</lines></class>\n"
        for path, marks in files.items()
    )
    roots = "".join(f"<source>{root}</source>" for root in sources)
    packages = f"<packages><package><classes>\n{classes}</classes></package></packages>"
    return f'<?xml version="1.0" ?>\n<coverage line-rate="1"><sources>{roots}</sources>{packages}</coverage>\n'


def jacoco(files):
    packages = "".join(
        f"<package name={quoteattr(path.rpartition('/')[0])}><sourcefile name={quoteattr(path.rpartition('/')[2])}>"
        + "".join(f'<line nr="{number}" mi="1" ci="{hits}"/>' for number, hits in _hits(marks))
        + "</sourcefile></package>"
        for path, marks in files.items()
    )
    return f'<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd"><report>{packages}</report>'


def clover(files):
    listed = "".join(
        f'<file name={quoteattr(path)}><line num="1" type="method" count="1"/>'
        + "".join(f'<line num="{number}" type="stmt" count="{hits}"/>' for number, hits in _hits(marks))
        + "</file>"
        for path, marks in files.items()
    )
    return f"<coverage><project><package>{listed}</package></project></coverage>"


def go_profile(files):
    blocks = (f"{path}:{n}.2,{n}.9 1 {hits}\n" for path, marks in files.items() for n, hits in _hits(marks))
    return "mode: set\n" + "".join(blocks)


def istanbul(files):
    def entry(marks):
        statements = {str(n): {"start": {"line": n}, "end": {"line": n}} for n, _ in _hits(marks)}
        return {"statementMap": statements, "s": {str(n): hits for n, hits in _hits(marks)}}

    return json.dumps({path: entry(marks) for path, marks in files.items()})


def istanbul_summary(files):
    def entry(marks):
        return {"lines": {"total": len(_hits(marks)), "covered": marks.count("+")}}

    return json.dumps({"total": entry("+")} | {path: entry(marks) for path, marks in files.items()})


def coveragepy(files):
    """A `d` is a docstring, which older versions list as executed."""

    def entry(marks):
        summary = {"num_statements": marks.count("+") + marks.count("-"), "covered_lines": marks.count("+")}
        executed = _numbers(marks.replace("d", "+"), "+")
        return {"executed_lines": executed, "missing_lines": _numbers(marks, "-"), "summary": summary}

    return json.dumps({"meta": {}, "files": {path: entry(marks) for path, marks in files.items()}})


WITH_LINES = (lcov, cobertura, jacoco, clover, go_profile, istanbul, coveragepy)


def check_coverage(project, files, *args, write=lcov, **more):
    """Write one report and judge it."""
    project.write({"report.cov": write(files)})
    return project.check("--coverage", "report.cov", *args, **more)
