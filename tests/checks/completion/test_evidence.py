import os
import re

import pytest

from support.evidence import AS_SAVED, append, commit_all, edit, walk_through
from support.project import ROOT
from support.votes import AUDITS, PLAN, REVIEWS, gaps, reasons, sidecar, without_votes


def refusals(tree, citations):
    """The reason for each citation, when each is one criterion's."""
    without_votes(tree)
    tree.write({PLAN: "".join(f"### MSC-{at}\n- **Evidence:** {one}\n\n" for at, one in enumerate(citations))})
    found = tree.check().findings(severity="error")
    assert all(one["file"] and one["line"] for one in found)
    return {
        cited: " ".join(one["code"] for one in found if one["subject"] == f"MSC-{at}")
        for at, cited in enumerate(citations)
    }


def test_the_manual_s_walk_through_prints_what_it_shows(project):
    shown = re.search(r"```text\n(.*?)```", (ROOT / "docs/completion.md").read_text("utf-8"), re.DOTALL)[1]
    assert shown in walk_through(project, "completion.md")


def test_citations_as_plans_write_them(tree):
    tree.write({"evidence/runs/7-a/out.jsonl": '{"a": 1}\n\n', "evidence/runs/7-a/out.md": "No `<TODO>` is left.\n"})
    tree.write({"evidence/runs/7-a/err.log": "", "app/[id].tsx": "<placeholder>\n", "evidence/a b.png": b"\x89PNG\xff"})
    cases = {
        "`evidence/prd/PRD.md`": "",
        "prd/PRD.md:1-5, export.py:10": "",
        "`prd\\PRD.md` (must have `Scope`)": "",
        "`runs/<id>-a/` (one for each run)": "",
        "`runs/**/*.csv`": "",
        "`runs/*/out.jsonl` + `.md`": "",
        "`runs/export/{orders.csv,summary.json}`": "",
        "`app/[id].tsx` and `a b.png`": "",
        "\n  - `prd/PRD.md`\n  - `nope.md`": "missing-file",
        "`prd/PRD.md` + nope.md": "missing-file",
        "`runs/export/{orders.csv,nope.csv}`": "missing-file",
        "`runs/*.xml`": "missing-file",
        "`export.py:10-11`": "missing-marker",
        "`export.py:0`": "missing-marker",
        "the output of the run": "insufficient-evidence",
        "": "insufficient-evidence",
        "`evidence/`": "insufficient-evidence",
        "`.`": "insufficient-evidence",
        "`*`": "insufficient-evidence",
        "`evidence/<id>`": "insufficient-evidence",
        "`prd/<path>`": "insufficient-evidence",
        "`completion-gate/report.json`": "insufficient-evidence",
        "`.git/HEAD`": "insufficient-evidence",
        f"`{'{a,b}' * 30}`": "malformed",
    }
    assert refusals(tree, cases) == cases


def test_blank_files_and_folders_with_only_an_index_are_empty(tree):
    files = {"newline.md": "\n", "marks.txt": "\ufeff \u200b\r\n", "a/INDEX.md": "", "b/INDEX.md": "# Index\n"}
    files |= {"b/.gitkeep": "keep", "b/deep/run.log": "\n"}
    tree.write({f"evidence/{name}": text for name, text in files.items()})
    cited = ["newline.md", "marks.txt", "a/", "b/"]
    assert refusals(tree, cited) == dict.fromkeys(cited, "empty-file")
    assert {item["status"] for item in sidecar(tree)["msc"]} == {"FAIL"}


def test_invalid_utf_8_broken_json_and_placeholders_are_malformed_with_their_line(tree):
    files = {"a.md": b"ok\ncaf\xe9", "b.json": '{\n"a": ', "c/d.jsonl": "{}\n{\n", "e.md": "\n<TODO>"}
    files |= {"f.log": "ok\n... (truncated)\n", "g.json": "[" * 100_000}
    tree.write({f"evidence/{name}": text for name, text in files.items()})
    os.mkfifo(tree.path / "evidence/pipe.log")
    cited = ["a.md", "b.json", "c/", "e.md", "f.log", "g.json", "pipe.log"]
    assert refusals(tree, cited) == dict.fromkeys(cited, "malformed")
    places = [(one["file"], one["line"]) for one in tree.check().findings("malformed")]
    assert places[:5] == [(f"evidence/{name}", 2) for name in list(files)[:5]]


def test_links_and_paths_out_of_the_repository_are_refused(tree):
    tree.write({"../outside/secret.md": "Private\n", "evidence/folder/real.md": "Text\n"})
    links = {"out.md": "../../outside/secret.md", "folder/deep": "../../../outside", "in.md": "../export.py"}
    for name, target in {**links, "broken.md": "nope.md", "runs/loop": "."}.items():
        (tree.path / "evidence" / name).symlink_to(target)
    cited = ["out.md", "folder/", "folder/*/secret.md", "../../outside/secret.md", f"{tree.path.parent}/outside/*.md"]
    cases = {**dict.fromkeys(cited, "outside-root"), "in.md": "", "runs/": "", "broken.md": "missing-file"}
    assert refusals(tree, [f"`{one}`" for one in cases]) == {f"`{one}`": reason for one, reason in cases.items()}


@pytest.mark.parametrize("link", ["evidence", "evidence/completion-gate"])
def test_nothing_is_written_through_a_link(tree, link):
    (tree.path / link).mkdir(exist_ok=True)
    outside = (tree.path / link).rename(tree.path.parent / "outside")
    (tree.path / link).symlink_to(outside)
    assert reasons(tree.check()) == ["outside-root"]
    assert not list(outside.rglob("report.json"))


def test_criteria_in_the_config_have_markers_and_come_from_the_base(tree):
    criteria = (
        "  criteria:\n    - {id: MSC-1, evidence: [prd/PRD.md, export.py], contains: '## Scope'}\n"
        "    - {id: MSC-2, evidence: runs/export, contains: [exit_code, Mug]}\n"
        "    - {id: MSC-3, evidence: prd/PRD.md, contains: ['## Scope', '## Risks']}\n"
        "    - {id: MSC-4, evidence: prd/PRD.md, min_bytes: 999}\n    - {id: MSC-5, evidence: nope.md}\n"
    )
    without_votes(tree, criteria)
    commit_all(tree)
    edit(tree, "gate.yml", ", '## Risks'", "")
    run = tree.check("--base", "HEAD")
    assert [item["status"] for item in sidecar(tree)["msc"]] == ["PASS", "PASS", "FAIL", "FAIL", "INSUFFICIENT"]
    assert (run.finding("missing-file")["file"], run.finding("missing-file")["line"]) == ("gate.yml", 9)


def test_a_project_is_held_to_its_own_newest_plan_or_its_prd(tree):
    without_votes(tree)
    newer = "evidence/oracle-plan-reviews/20260302T080000Z/PLAN.md"
    text = "MSC-SE-EMP-3: It runs\n       cite: export.py:1-3\n\n```\nMSC-9: example\n```\n\nMSC-SE-EMP-3 is first.\n"
    tree.write({newer: text})
    assert gaps(tree.check()) == []
    assert sidecar(tree)["msc"] == [{"id": "MSC-SE-EMP-3", "status": "PASS", "citations": ["export.py"]}]
    tree.write({newer: None, PLAN: None})
    assert gaps(tree.check()) == [("insufficient-evidence", "PRD.md")]
    append(
        tree, "evidence/prd/PRD.md", "\n| Id | Criterion | Evidence |\n|---|---|---|\n| MSC-1 | Runs | `export.py` |\n"
    )
    assert gaps(tree.check()) == []
    append(tree, "evidence/prd/PRD.md", "\n- **MSC-1**: Again. Evidence: `export.py`\n")
    assert gaps(tree.check()) == [("malformed", "PRD.md")]
    tree.write({"evidence/prd/PRD.md": None})
    assert reasons(tree.check()) == ["insufficient-evidence"]


def test_crucible_s_list_passes_twice_although_gate_s_own_folder_has_no_index(tree):
    files = ["documentation-research/SUMMARY.md", "architecture/ARCHITECTURE.md"]
    folders = ["tbox-installation/build", "plugin-records", "plugin-discovery", "session-logs", "validation-artifacts"]
    folders += ["agent-sdk/planning", "agent-sdk/validation", *(f"robust-trials/trial-0{n}" for n in range(1, 5))]
    tree.write({f"evidence/{name}": "Output\n" for name in (*files, *(f"{folder}/run.log" for folder in folders))})
    votes = "".join(f"- MSC-{n}: PASS | citation: prd/PRD.md\n" for n in range(1, 22))
    tree.write({f"{REVIEWS}/reviewer-{one}.md": f"{votes}- Overall reviewer-{one} verdict: PASS\n" for one in "abc"})
    tree.write({"gate.yml": "completion: {from: crucible}\n"})
    unindexed = [path for path in tree.path.glob("evidence/**/*") if path.is_dir()]
    assert set(tree.check().subjects("missing-marker")) == {"MSC-16"}
    item = sidecar(tree)["msc"][15]
    assert (item["status"], len(item["citations"])) == ("FAIL", 5)
    assert item["note"] == f"{len(unindexed)} folders without an INDEX.md"
    tree.write({str(folder / "INDEX.md"): "# Index\n" for folder in unindexed})
    first = (gaps(tree.check()), sidecar(tree))
    assert first == ([], sidecar(tree)) == (gaps(tree.check()), sidecar(tree))


def test_a_refusal_is_written_in_columns_and_removed_by_a_pass(tree):
    def others():
        return {
            path: path.read_bytes()
            for path in tree.path.glob("evidence/**/*.*")
            if "-gate" not in str(path.parent.name)
        }

    prd = tree.read("evidence/prd/PRD.md")
    tree.write({"evidence/prd/PRD.md": "", f"{AUDITS}/decision.md": "NOT APPROVED\n"})
    before, run = others(), tree.check("--completion", "evidence")
    refused = [
        "REFUSED  MSC-1  prd/PRD.md  empty-file",
        "REFUSED  oracle_quorum  final-oracle-evidence-audit/decision.md  vote-mismatch",
        "overall: REFUSED",
    ]
    assert [line for line in run.stdout.splitlines() if "REFUSED" in line] == refused
    assert "\n".join(refused) in tree.read("evidence/completion-gate/REFUSAL.md")
    assert [sidecar(tree)[key] for key in ("reviewer_consensus", "oracle_quorum")] == ["PASS", "BLOCKED"]
    assert others() == before
    tree.write({"evidence/prd/PRD.md": prd, f"{AUDITS}/decision.md": "APPROVED\n"})
    assert (gaps(tree.check()), sidecar(tree)["overall"]) == ([], "COMPLETE")
    assert not (tree.path / "evidence/completion-gate/REFUSAL.md").exists()


@pytest.mark.parametrize("config", ["completion: {from: nope.md}\n", "completion: {quorom: 1}\n"])
def test_an_old_complete_does_not_survive_an_error(tree, config):
    assert tree.check().verdict == "PASS"
    tree.write({"gate.yml": config})
    assert (tree.check().verdict, sidecar(tree)["overall"]) == ("ERROR", "REFUSED")


def test_a_missing_root_is_an_error_and_there_is_no_force(tree):
    assert tree.check("--completion", "nope").codes() == ["no-match"]
    assert not (tree.path / "nope").exists()
    assert [tree.check(flag).code for flag in ("--force", "--override")] == [2, 2]


@pytest.mark.parametrize("save", AS_SAVED)
def test_files_as_windows_saves_them(tree, save):
    for path in tree.path.glob("evidence/**/*.*"):
        path.write_bytes(AS_SAVED[save](path.read_text("utf-8")))
    assert (gaps(tree.check()), len(sidecar(tree)["msc"])) == ([], 3)
