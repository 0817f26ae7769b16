"""The words by which people mark criteria, their sections and what is not one."""

import re
import unicodedata
from typing import Literal

Topic = Literal["criteria", "fallback", "requirements", "other", ""]


def _any_of(phrases: str) -> str:
    return "|".join(fold(phrase).replace(" ", " ?") for phrase in phrases.split(","))


def fold(title: str) -> str:
    """A title without case, accents, decoration, numbering or a remark in brackets."""
    letters = "".join(char for char in unicodedata.normalize("NFKD", title[:200]) if not unicodedata.combining(char))
    words = re.sub(r"[\W_]+", " ", re.sub(r"\([^()]*\)", " ", letters.casefold()))
    return re.sub(r"^(?:[\d一二三四五六七八九十]+ )+|(?: \d+)+$", "", words.strip())


_CRITERIA = _any_of(
    "acceptance criteria, acceptance criterion, acceptance criterias, acceptance scenarios, acceptance conditions,"
    "conditions of satisfaction, Akzeptanzkriterien, Abnahmekriterien, criterios de aceptación, critérios de aceitação,"
    "critérios de aceite, critères d'acceptation, critères d'acceptance, criteri di accettazione, acceptatiecriteria,"
    "kryteria akceptacji, akceptační kritéria, acceptanskriterier, akseptansekriterier, acceptkriterier,"
    "hyväksymiskriteerit, kabul kriterleri, kriteria penerimaan, tiêu chí chấp nhận, критерии приемки,"
    "критерії приймання, 受け入れ条件, 受け入れ基準, 受入条件, 受入基準, 验收标准, 验收条件, 驗收標準, 驗收條件,"
    "인수 조건, 인수 기준, 수용 기준, 수락 기준"
)
_SHORT_CRITERIA = _any_of("ac, acs, a c, acceptance, acceptance tests, acceptance checklist")
_FALLBACK = _any_of(
    "definition of done, dod, done when, done criteria, success criteria, 完了条件, 完成标准, 완료 조건"
)
_OTHER = _any_of(
    "out of scope, not in scope, non goals, non goal, tasks, task list, subtasks, todo, to do, note, notes, dev notes,"
    "open questions, dependencies, references, related, links, background, context, examples, example, risks,"
    "implementation, technical notes, technical details, test notes, test plan, screenshots, additional context,"
    "additional information, estimate, Aufgaben, Hinweise, fuera de alcance, tareas, notas, hors périmètre,"
    "作業内容, 備考"
)
_TOPICS: tuple[tuple[Topic, re.Pattern[str]], ...] = (
    ("criteria", re.compile(rf"(?:\w+ ){{0,4}}(?:{_CRITERIA})|(?:{_CRITERIA})(?: \w+){{0,8}}|{_SHORT_CRITERIA}")),
    ("fallback", re.compile(rf"(?:{_FALLBACK})(?: \w+){{0,3}}")),
    ("requirements", re.compile(r"(?:non ?)?functional requirements")),
    ("other", re.compile(rf"(?:{_OTHER})(?: (?:notes|plan|ideas|details|hints|and \w+|for .*))?")),
)
_BARE_TITLE = re.compile(f"{_CRITERIA}|definition of done")


def topic(title: str) -> Topic:
    folded = fold(title)
    return next((name for name, pattern in _TOPICS if pattern.fullmatch(folded)), "")


def is_bare_title(line: str) -> bool:
    return len(line) < 60 and _BARE_TITLE.fullmatch(fold(line)) is not None


NOT_CRITERIA = re.compile(r"out of scope|non goals")
NOT_BLUEPRINT_CRITERIA = re.compile(
    r"scope|out of scope|non goals|dependencies(?: and)? constraints|invariant preservation"
    r"|testing(?: \w+)?|open questions"
)
CORRECTNESS = "correctness constraints"
CORRECTNESS_KINDS = (
    ("invariant", re.compile(r"(?:\w+ )?invariants")),
    ("constraint", re.compile(r"behaviou?ral constraints")),
    ("boundary", re.compile(r".*boundary contracts?(?: .*)?")),
)

CHECKBOX = re.compile(r"^(?:\[[ xX✓✔~-]?\]|[☐☑☒✅⬜✔]\ufe0f?)\s*(?:#\d+\s+)?")
# A well-known prefix is an id as it stands. Any other needs a mark after it, or `UTF-8 is read` would have one.
WRITTEN_ID = re.compile(
    r"[\[(]?((?i:ac)[-_ ]?\d+(?:\.\d+)*[a-z]?|(?:N?FR|REQ|SC|INV|CON|BND|AC(?:-[A-Z]+)+)[-_ ]?\d+(?:\.\d+)*[a-z]?)\b"
    r"[\])]?\s*(?:[:：.)–—-](?!\d)\s*)?"
    r"|\[?((?!US|STORY|EPIC)[A-Z]{1,6}(?:-[A-Z]+)*-?\d+(?:\.\d+)*)(?:\]\s*:?|\s*[:：]|\s+[–—-](?=\s))\s*"
)
SCENARIO = re.compile(
    r"(?i)(?:scenario(?: outline| template)?|szenario|escenario|scénario|cenário)\s*#?[\d.]*\s*[:：–—-]"
)
GHERKIN_EXAMPLE = re.compile(r"(?i)example\s*:")
GHERKIN_OTHER = re.compile(r"(?i)(?:feature|background|rule|examples|scenarios)\s*:|@\w")
GIVEN = re.compile(r"(?i)(?:given|dado|angenommen|étant donné)\b")
STEP = re.compile(r"(?i)(?:given|when|then|and|but|cuando|entonces|wenn|dann|quand|alors|quando|então)\b")
THEN = re.compile(r"(?i)\b(?:then|entonces|dann|alors|então)\b")
AND = re.compile(r"(?i)(?:and|but)\b")
PLACEHOLDER = re.compile(
    r"(?i)[\W_]*|\[[^\[\]]*\]|<[^<>]*>|\{\{?[^{}]*\}\}?"
    r"|(?:tbd|tbc|todo|n/?a|none|no response|x{3,}|to be (?:defined|determined))\W*"
    r"|(?:acceptance )?(?:criteri(?:on|a)|requirement|item|condition) ?(?:#?\d+|[a-z]|one|two|three)?\W*"
    r"|(?:first|second|third) (?:criterion|requirement)\W*"
    r"|(?:(?:given|when|then|and)[\s,]*(?:\[[^\[\]]*\]|<[^<>]*>|\.\.\.|…)[\s,.]*)+"
)
TYPE_TAG = re.compile(r"(?i)\[\s*type\s*:\s*([\w-]+)\s*\]")
TEST_TAG = re.compile(r"(?i)\[\s*tests?\s*:\s*((?:[^\[\]]|\[[^\[\]]*\]){1,1000})\]")
