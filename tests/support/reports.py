"""Reports from a readable sketch."""

from xml.sax.saxutils import escape, quoteattr

_BODIES = {
    "pass": "",
    "fail": "<failure message={message}>{text}</failure>",
    "error": "<error message={message}>{text}</error>",
    "skip": "<skipped/>",
    "flaky": "<flakyFailure message={message}>{text}</flakyFailure>",
}


def case(test, outcome="pass", message="assert 1 == 2", text=""):
    """One record. `test` is `class::name`, or a name in tests.test_cart."""
    group, _, name = test.rpartition("::")
    body = _BODIES[outcome].format(message=quoteattr(message), text=escape(text))
    return f"<testcase classname={quoteattr(group or 'tests.test_cart')} name={quoteattr(name)}>{body}</testcase>"


def junit(*cases, suite="pytest", **outcomes):
    """A JUnit report: `junit(test_total="fail")`, or `junit(case(...), ...)`."""
    records = "".join([*cases, *(case(name, outcome) for name, outcome in outcomes.items())])
    body = f'<testsuites><testsuite name="{suite}">{records}</testsuite></testsuites>'
    return f'<?xml version="1.0" encoding="utf-8"?>\n{body}\n'
