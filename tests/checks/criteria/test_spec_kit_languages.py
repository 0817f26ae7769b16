"""spec-kit files whose headings are translated."""

import json

import pytest


def inspect(project, text):
    project.write({"spec.md": text})
    return project.gate("inspect", "spec.md", "--format", "json")


@pytest.mark.parametrize("scenarios", ["驗收情境", "驗收場景", "验收场景"])
def test_chinese_scenarios_and_requirements_are_criteria(project, scenarios):
    text = f"### 故事 1\n\n**{scenarios}**：\n\n1. 滿五十免運費\n\n## 需求\n\n### 功能需求\n\n- **FR-001**：顯示運費\n"
    criteria = json.loads(inspect(project, text).stdout)["criteria"]
    assert [criterion["text"] for criterion in criteria] == ["滿五十免運費", "顯示運費"]


def test_requirements_under_an_unknown_heading_are_pointed_out(project):
    project.write({"spec.md": "# Karfa\n\n## Kröfur\n\n- **FR-001**: Sýna verð\n"})
    assert project.check("--criteria", "spec.md", "--only", "criteria").finding("no-criteria")["line"] == 5
