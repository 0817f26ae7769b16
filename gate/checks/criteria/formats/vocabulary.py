"""The words that mark criteria, their sections and other sections. Phrases are separated by commas."""

CRITERIA = (
    "acceptance criteria, acceptance criterion, acceptance criterias, acceptance scenarios, acceptance conditions,"
    "acceptance test criteria, acceptance requirements, criteria for acceptance, criteria of acceptance,"
    "conditions of satisfaction, conditions of acceptance, Akzeptanzkriterien, Akzeptanzkriterium, Abnahmekriterien,"
    "criterios de aceptación, criterio de aceptación, critérios de aceitação, critério de aceitação,"
    "critérios de aceite, critério de aceite, critères d'acceptation, critère d'acceptation, critères d'acceptance,"
    "criteri di accettazione, criteris d'acceptació, criterii de acceptare, acceptatiecriteria, kryteria akceptacji,"
    "kryteria akceptacyjne, akceptační kritéria, acceptanskriterier, akseptansekriterier, acceptkriterier,"
    "hyväksymiskriteerit, elfogadási kritériumok, kabul kriterleri, kriteria penerimaan, tiêu chí chấp nhận,"
    "критерии приемки, критерії приймання, критерії прийняття, κριτήρια αποδοχής, معايير القبول,"
    "受け入れ条件, 受け入れ基準, 受入条件, 受入基準, 受入れ条件, 受入れ基準, 验收标准, 验收条件, 驗收標準, 驗收條件,"
    "验收场景, 验收情景, 驗收情境, 驗收場景, 驗收情景, 驗收準則, 接受情境, 接受條件, 受け入れシナリオ, 인수 시나리오,"
    "인수 조건, 인수 기준, 수용 기준, 수락 기준"
)
SHORT_CRITERIA = "AC, ACs, acceptance, acceptance tests, acceptance checklist"  # only as a whole title
# After those words, these name a section that repeats the criteria.
REPORTS = "verification, validation, mapping, traceability, coverage, status, review"
REQUIREMENTS = (
    "functional requirements, non functional requirements, 功能需求, 功能性需求, 非功能需求, 非功能性需求, 機能要件"
)
DONE = "definition of done, DoD"
GOALS = "done when, done criteria, success criteria, 完了条件, 完了の定義, 完成标准, 成功标准, 成功標準, 완료 조건"
EXCLUDED = (
    "out of scope, not in scope, non goals, non goal, not included, fuera de alcance, fuera del alcance,"
    "fora de escopo, fora do escopo, hors périmètre, nicht im Umfang, 対象外, スコープ外"
)
OTHER = (
    "tasks, task list, subtasks, todo, to do, notes, dev notes, open questions, dependencies, risks, technical notes,"
    "technical details, implementation notes, implementation plan, implementation ideas, implementation details,"
    "implementation hints, implementation tasks, test notes, testing notes, test plan, additional context,"
    "additional information, additional notes, estimate, steps to reproduce, Aufgaben, Hinweise, Notizen, tareas,"
    "notas, tarefas, tâches, 作業内容, 備考, 备注"
)
REMARKS = "note, NB, tip, hint, example, Hinweis, nota"  # about one block, not a section
# These usually title an aside, but they are also product features, so they may name a group of criteria.
AMBIGUOUS = "links, context, related, references, implementation, examples, screenshots, background, environment"
GROUPS = (
    "error handling, errors, error cases, edge cases, happy path, validation, backend, frontend, API, UI, UX,"
    "security, performance, accessibility, permissions, functional, non functional, mobile, desktop"
)
CASES = "for, if, as, on, in, with, while, after, before"  # start a label such as `For admins:`

# Patterns for a title without case or punctuation.
NOT_CRITERIA = r"out of scope|non goals|removed requirements"
NOT_BLUEPRINT_CRITERIA = (
    rf"{NOT_CRITERIA}|scope|dependencies(?: and)? constraints|invariant preservation|testing(?: \w+)?|open questions"
)
CORRECTNESS = "correctness constraints"
CORRECTNESS_KINDS = {
    "invariant": r"(?:\w+ )?invariants",
    "constraint": r"behaviou?ral constraints",
    "boundary": r".*boundary contracts?(?: .*)?",
}

# Gherkin, in English, German, Spanish, Portuguese and French.
SCENARIO = (
    "scenario outline, scenario template, scenario, szenariogrundriss, szenario, esquema del escenario, escenario,"
    "esquema do cenário, cenário, plan du scénario, scénario"
)
NOT_SCENARIO = (
    "feature, rule, examples, scenarios, funktionalität, beispiele, característica, ejemplos, funcionalidade,"
    "exemplos, fonctionnalité, exemples"
)
BACKGROUND = "background, grundlage, hintergrund, antecedentes, contexto, contexte"
STEPS = {
    "given": "given, angenommen, gegeben, dado, dada, dados, dadas, étant, etant, soit",
    "when": "when, wenn, cuando, quando, quand, lorsque",
    "then": "then, dann, entonces, então, alors",
    "and": "and, but, und, aber, y, pero, e, mas, et, mais",
}

# After struck-through words, these say why they were removed rather than what replaces them.
WITHDRAWN = (
    r"(?i)\b(?:moved|dropped|removed|descoped|deferred|postponed|cancell?ed|obsolete|superseded|duplicate|covered by"
    r"|no longer|not (?:needed|required|in|for|doing|applicable)|out of scope|won.?t|follow.?up|later)\b|#\d"
)
REPLACED = r"(?i)^(?:[-=]>|[→⇒])|\binstead\W*$|^\W*(?:now|instead)\b"
REQUIRING = r"(?i)^(?:(?:\w+ ){0,3}(?:must|shall|should|can|may)|is|are|and|or)\b"
PLACEHOLDER = (
    r"(?i)[\W_]*|\[[^\[\]]*\]|<[^<>]*>|\{\{?[^{}]*\}\}?"
    r"|(?:tbd|tbc|todo|n/?a|none|no response|x{3,}|to be (?:defined|determined))\W*"
    r"|(?:acceptance )?(?:criteri(?:on|a)|requirement|item|condition) ?(?:#?\d+|[a-z]|one|two|three)?\W*"
    r"|(?:first|second|third) (?:criterion|requirement)\W*"
    r"|(?:(?:given|when|then|and|scenario ?\d*)[\s,:]*(?:\[[^\[\]]*\]|<[^<>]*>|\.\.\.|…)[\s,.]*)+"
)
NOT_IDS = "US|STORY|EPIC|UTF|SHA|ISO|RFC|HTTP|TLS|AES|CVE"


def listed(phrases: str) -> list[str]:
    return [phrase.strip() for phrase in phrases.split(",")]
