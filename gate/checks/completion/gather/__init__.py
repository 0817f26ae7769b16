"""Facts for the completion gate. It only reads."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from gate.checks.completion.facts import CONSENSUS, QUORUM, Ballot, Blocker, CompletionFacts, Gap, Panel
from gate.checks.completion.formats import votes
from gate.checks.completion.formats.votes import Decision, Vote
from gate.checks.completion.gather.criteria import Verified, gather_criteria, weakened
from gate.checks.completion.gather.root import AUDITS, REVIEWS, confine_output, open_evidence
from gate.checks.completion.gather.staleness import Staleness
from gate.checks.evidence.citations import Citation
from gate.checks.evidence.files import INDEX_NAMES, EvidenceFiles, natural
from gate.checks.inputs import Inputs
from gate.config import Config
from gate.core.model import GateError
from gate.core.text import decode
from gate.markdown.sections import Page
from gate.markdown.verdicts import ABSENT
from gate.repo.checkout import Checkout

_RERUN = r"(?:[-_.]re-?run[-_]?\d*)?\.md"
_NAMED_ORACLE = re.compile(r"oracle[-_ :*]*(?:auditor[-_ ]?)?0*(\d{1,3})", re.IGNORECASE)
_RESOLVED = ".resolved.md"


class _Role(NamedTuple):
    subject: str
    name: str
    file: str  # a pattern that captures the voter
    read_vote: Callable[[Page], Vote]
    read_decision: Callable[[Page], Decision]


_REVIEWERS = _Role(CONSENSUS, "reviewer", "reviewer[-_]([a-z])", votes.read_review, votes.read_consensus)
_ORACLES = _Role(QUORUM, "oracle", r"oracle[-_](?:auditor[-_])?0*(\d{1,3})", votes.read_audit, votes.read_quorum)


def gather(inputs: Inputs) -> CompletionFacts:
    root, tree = open_evidence(inputs)
    name = inputs.checkout.name_of(root)
    if not root.is_dir():
        fix = "Name the folder that holds the evidence; the path starts at the working directory."
        raise GateError("no-match", f"there is no evidence folder `{name}`", fix)
    try:
        confine_output(tree, root)
        return _facts(inputs.config, tree, root)
    except GateError as error:
        if error.code not in ("outside-root", "malformed"):
            raise
        return CompletionFacts(name, gaps=[Gap.of("evidence", error)])


def _facts(config: Config, tree: EvidenceFiles, root: Path) -> CompletionFacts:
    settings = config.section("completion")
    source, criteria = gather_criteria(config, tree, root)
    quorum = settings.get("quorum", min(2, settings.get("oracles", 2)))
    letters = ascii_lowercase[: settings.get("reviewers", 3)]
    numbers = [str(seat + 1) for seat in range(max(quorum, settings.get("oracles", 3 if quorum else 0)))]
    staleness = Staleness(tree, config.path, root, _cited(tree.checkout, config, root, source, criteria))
    reviewers = _panel(tree, staleness, root / REVIEWS, _REVIEWERS, letters)
    oracles = _panel(tree, staleness, root / AUDITS, _ORACLES, numbers)
    cast = [ballot.path for ballot in (*reviewers.ballots, *oracles.ballots) if ballot.vote]
    blockers = list(_blockers(tree, root / AUDITS))
    checkout = tree.checkout
    facts = CompletionFacts(checkout.name_of(root), source, criteria, reviewers, oracles, quorum, blockers)
    has_base = checkout.commits.base not in (None, checkout.commits.head)
    return facts._replace(
        seal=staleness.seal(cast),
        weakened=weakened(checkout, source, criteria) if source != config.path else (),
        has_new_votes=any(not has_base or checkout.change.touches(vote) for vote in cast),
    )


def _cited(checkout: Checkout, config: Config, root: Path, source: str, criteria: Sequence[Verified]) -> list[str]:
    """Return the files that the votes judge, leaving out votes and indexes, which are written afterwards."""
    later = tuple(f"{checkout.name_of(root / folder)}/" for folder in (REVIEWS, AUDITS))
    names = [name for _, evidence in criteria for cited in evidence for name in cited.files]
    names += [source] if source and source != config.path else []
    return [name for name in names if not name.startswith(later) and not name.endswith("/INDEX.md")]


def _panel(tree: EvidenceFiles, staleness: Staleness, folder: Path, role: _Role, seats: Iterable[str]) -> Panel:
    """Every vote in the folder counts, also one beyond the seats that must be filled. A rerun replaces a vote."""
    tree.confine(folder)
    present = sorted(folder.iterdir(), key=lambda path: natural(path.stem)) if folder.is_dir() else []
    files = {voter: folder / f"{role.name}-{voter}.md" for voter in seats}
    files |= {found[1]: path for path in present if (found := re.fullmatch(role.file + _RERUN, path.name.lower()))}
    if not files:
        return Panel((), "", None)
    gaps = list(_uncounted_dissent(tree, role, present))
    ballots = []
    for voter, path in files.items():
        name, vote = tree.checkout.name_of(path), _read(tree, role, path, role.read_vote, gaps)
        changed, undated = (staleness.changed_after(name), staleness.undated(name)) if vote else ([], [])
        cited = (found for text in (vote.paths if vote else ()) for found in tree.verify(Citation(text)))
        absent = [gap.path for gap in cited if gap.problem == "missing-file"]
        ballots.append(Ballot(voter, name, vote, changed, undated, absent))
    decided = next((path for path in present if path.name.lower() == "decision.md"), folder / "decision.md")
    return Panel(ballots, tree.checkout.name_of(decided), _read(tree, role, decided, role.read_decision, gaps), gaps)


def _uncounted_dissent(tree: EvidenceFiles, role: _Role, present: Sequence[Path]) -> Iterator[Gap]:
    """A name such as `reviewer-a-final.md` does not say whether it is the latest vote."""
    for path in present:
        name = path.name.lower()
        if re.fullmatch(rf"{role.file}[-_. ].*md", name) and not re.fullmatch(role.file + _RERUN, name):
            vote = _read(tree, role, path, role.read_vote, [])
            if vote and vote.statement.word not in (ABSENT, "PASS", "APPROVE"):
                fix = "If it is the latest vote, give it the ending `-rerun.md`; if not, move it to a subfolder."
                cause = "holds a vote that does not assent, under a name that is not counted"
                yield Gap(role.subject, tree.checkout.name_of(path), "vote-mismatch", cause, fix, vote.statement.line)


def _read[Parsed](
    tree: EvidenceFiles, role: _Role, path: Path, read: Callable[[Page], Parsed], gaps: list[Gap]
) -> Parsed | None:
    try:
        if not (path.exists() or path.is_symlink()):
            fix = "Have it written. Gate never infers a vote or a decision."
            raise GateError("missing-file", "does not exist", fix, tree.checkout.name_of(path))
        page = tree.page(path)
        if not page.document.blocks and not page.lines:
            raise GateError("empty-file", "is blank", "Have it written.", page.name)
        return read(page)
    except GateError as error:
        gaps.append(Gap.of(role.subject, error))
        return None


def _blockers(tree: EvidenceFiles, audits: Path) -> Iterator[Blocker]:
    folders = [path for path in audits.iterdir() if path.name.lower() == "blockers"] if audits.is_dir() else []
    cases: dict[str, list[str]] = {}
    for file in (file for folder in folders for file in tree.files(folder)):
        name = Path(file).name.lower()
        if name not in (*INDEX_NAMES, "status.md") and (name.endswith(".md") or not name.startswith(".")):
            stem = name.removesuffix(_RESOLVED) if name.endswith(_RESOLVED) else Path(name).stem
            cases.setdefault(f"{Path(file).parent}/{stem}", []).append(file)
    for case, files in cases.items():
        records = [file for file in files if file.lower().endswith(_RESOLVED)]
        resolved = any(not cited.problem for record in records for cited in tree.verify(Citation(record)))
        texts = [decode(tree.reader.read(Path(file)), "replace") for file in files] if resolved else []
        named = _NAMED_ORACLE.findall(" ".join([case.rpartition("/blockers/")[2], *texts]))
        yield Blocker(tree.name((records or files)[0]), resolved, frozenset(named))
