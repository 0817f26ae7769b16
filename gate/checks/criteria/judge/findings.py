"""What the criteria check says, and the text to paste that clears each gap."""

import re
from collections import Counter
from collections.abc import Iterator

from gate.checks.criteria.facts import SHAPES_FIX, CriteriaFacts, Item
from gate.checks.criteria.formats import Extraction
from gate.checks.criteria.judge.identity import key_of
from gate.checks.criteria.judge.wording import TYPES, keywords, vague_phrase
from gate.core.model import Finding, Severity
from gate.core.paths import language
from gate.core.words import count, shorten, some_quoted, suggest

_LINK_IT = "Name a test as on the first line below, or link an existing one"
_ADVICE: dict[str, tuple[Severity, str, str]] = {
    "criterion-gap": ("error", "has no passing test", _LINK_IT),
    "criterion-regression": ("error", "was covered and has lost its test", "Restore the test. " + _LINK_IT),
    "criterion-failing": ("error", "is not met", "Make the code meet the criterion; leave the test as it is."),
    "criterion-partial": ("error", "is only partly tested", "Make every linked test pass, and add what is missing."),
    "criterion-undecided": ("error", "awaits a decision", "Reword it, or edit its status in review-tests.html."),
    "criterion-unverified": ("error", "is not verified", "Run the tests and give Gate their report with `tests`."),
    "criterion-unproven": ("error", "is not proven", "Link a test that fails without this change, and use `--prove`."),
    "criterion-untestable": ("error", "is recorded as untestable", "Link a test, or have `gate fill` try to reach it."),
    "test-proves-nothing": ("warning", "is not proven", "Assert something that only this change makes true."),
    "weak-proof": ("warning", "is only weakly proven", "Read the test: its assertions did not run on the base."),
    "criterion-manual": ("warning", "needs a person's check", "Check it by hand, or link a test."),
    "criterion-vague": ("warning", "cannot be tested as written", "Say what can be observed."),
}
_NAME_STYLES = {"go": "Test{camel}", "jvm": "test{camel}", "dotnet": "Test{camel}", "javascript": "{title}"}


def label(item: Item) -> str:
    return f"{item.origin.name} {item.id}"


def _warning(code: str, subject: str, message: str, fix: str, file: str = "", line: int | None = None) -> Finding:
    return Finding("criteria", code, "warning", subject, message, fix, file or None, line if file else None)


def _about(item: Item, code: str, message: str, fix: str) -> Finding:
    return _warning(code, label(item), message, fix, "" if item.origin.issue else item.source, item.criterion.line)


def project_language(facts: CriteriaFacts) -> str:
    seen = Counter(language(group.file or group.name) for group in facts.groups)
    formats = {results.format for results in facts.results.values()}
    by_format = "go" if "go-test-json" in formats else "python"
    return next((name for name, _ in seen.most_common() if name), by_format)


def test_name(item: Item, style: str = "python") -> str:
    """A name that links, as the project's runner would want it."""
    words = [word for word in keywords(item.criterion.text) if word.isascii() and word.isalpha()][:4]
    scope = f"gh{item.origin.issue}" if item.origin.issue else item.origin.name
    identifier = "_".join(key_of(item.id)).replace("_", "", 1).replace(".", "_")
    parts = [*filter(None, re.split(r"[\W_]+", scope)), identifier, *words]
    spellings = {
        "snake": "_".join(parts).lower(),
        "camel": "".join(part[:1].upper() + part[1:] for part in parts),
        "title": f'test("{label(item)} {" ".join(words)}", ...)',
    }
    return _NAME_STYLES.get(style, "test_{snake}").format(**spellings)


def item_findings(item: Item, facts: CriteriaFacts, style: str) -> Iterator[Finding]:
    if item.problem:
        yield _problem(item, facts, style)
    if item.mutants_reached and not item.mutants_caught:
        message = f"its linked tests reach {count(item.mutants_reached, 'mutant')} in the changed lines and catch none"
        yield _about(item, "test-catches-nothing", message, "Assert the behaviour that the criterion describes.")
    criterion = item.criterion
    needs_test = criterion.type in TYPES and criterion.type != "manual"
    if facts.hedges_waive and needs_test and (phrase := vague_phrase(criterion.text)):
        message = f"says `{phrase}`; its type tag wins, so it still needs a test"
        yield _about(item, "criterion-vague", message, "Say what can be observed.")
    if criterion.type and criterion.type not in TYPES:
        yield _about(item, "unknown-type", f"`{criterion.type}` is not a type", suggest(criterion.type, TYPES))
    if criterion.id and criterion.id != item.id:
        message = f"repeats the id {criterion.id}, so it goes by {item.id}"
        yield _about(item, "duplicate-id", message, "Give each criterion an id of its own.")


def _problem(item: Item, facts: CriteriaFacts, style: str) -> Finding:
    severity, what, fix = _ADVICE[item.problem]
    if item.problem == "test-proves-nothing" and facts.require == "proven":
        severity = "error"
    elif item.problem == "criterion-untestable" and item.grade == "test-verified":
        severity = "warning"
    message = f"“{shorten(item.criterion.text, 160)}” {what}" + (f": {item.note}" if item.note else "")
    finding = _about(item, item.problem, message, fix)._replace(severity=severity)
    if severity == "warning":
        # A person answered for an old waiver when it was merged.
        is_weak = item.problem == "weak-proof"
        finding = finding._replace(review=facts.require == "proven" if is_weak else item.is_new)
    if item.status == "behavior-gap":
        return finding._replace(detail=next((test.failure.detail for test in item.tests if test.failure), ""))
    if item.status != "gap":
        return finding
    if item.shifted:
        paste = f"{item.id}: {item.criterion.text}"
        fix = "Check that the tests still fit, then write the id into the criterion as below."
    else:
        existing = item.suggestions[0] if item.suggestions else "FILE::TEST"
        link = f"Covers {label(item)}: {existing}" if item.origin.issue else f"[test: {existing}]"
        paste = f"{test_name(item, style)}\n{link}"
        place = "pull request's body" if item.origin.issue else "criterion"
        fix += f" by putting the second in the {place}."
        fix += f" Or give a green suite `type: {item.type}`." if facts.require == "suite" and item.type else ""
    fix += f" Similar tests: {some_quoted(item.suggestions)}." if item.suggestions else ""
    return finding._replace(fix=fix, paste=paste, extra={"suggestions": list(item.suggestions)})


def source_findings(facts: CriteriaFacts) -> Iterator[Finding]:
    for origin in (*facts.origins, *facts.blank_origins):
        for name, extraction in origin.extractions.items():
            doubts = _reading_findings(extraction, name, "" if origin.issue else name)
            yield from (doubt._replace(review=origin.at_base is not origin.stated) for doubt in doubts)
        if origin.unreadable:
            message = f"its criteria cannot be read, so none was checked: {origin.unreadable}"
            fix = "Check them by hand, or edit the issue."
            yield _warning("unreadable-document", origin.name, message, fix)._replace(review=True)
        if origin.edited_after:
            message = "was edited at {}, after pull request #{} opened".format(*origin.edited_after)
            fix = "Read its edit history: criteria may have been dropped or renumbered to fit the change."
            yield _warning("issue-edited", origin.name, message, fix)
    for line in facts.unread_claims:
        fix = "Write it as `Covers #12 AC-2: FILE::TEST`."
        yield _warning("unknown-criterion", line, "this line links nothing", fix)


def _reading_findings(extraction: Extraction, subject: str, file: str) -> Iterator[Finding]:
    """Warn where a reader might see criteria that Gate did not."""
    for line in extraction.empty_sections:
        what = "Gate found no list, table or scenario there" if line in extraction.unread else "none are filled in"
        message = f"line {line} announces criteria, but {what}"
        yield _warning("empty-criteria-section", subject, message, SHAPES_FIX, file, line)
    for line in extraction.uncertain_ends:
        message = f"the criteria were taken to end at line {line}, although a list follows"
        fix = "If that list holds criteria, make the titles headings, with this one a level deeper."
        yield _warning("criteria-may-continue", subject, message, fix, file, line)
