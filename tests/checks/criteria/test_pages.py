"""The HTML pages in headless Chromium."""

import pytest

from support.browser import observe
from support.reports import case, junit

HOSTILE = "</script><img src=x onerror=document.title='broken'>"
PROBE = """
const shown = () => [...document.querySelectorAll("tr[data-status]")]
  .filter((row) => row.offsetParent).map((row) => row.dataset.status);
seen.all = shown();
seen.overflows = document.documentElement.scrollWidth > innerWidth;
seen.images = document.images.length;
seen.background = getComputedStyle(document.body).backgroundColor;
seen.requests = performance.getEntriesByType("resource").length;
for (const step of ["filtered", "restored"]) {
  document.querySelector("[data-filter=gap]").click();
  seen[step] = shown();
}
"""


@pytest.mark.parametrize(
    ("width", "is_dark", "background"), [(1280, False, "rgb(255, 255, 255)"), (390, True, "rgb(14, 17, 22)")]
)
@pytest.mark.parametrize("page", ["report.html", "features/spec/review-tests.html"])
def test_a_page_fits_filters_and_needs_no_network(project, page, width, is_dark, background):
    criteria = f"## Acceptance criteria\n- Saved\n- `{HOSTILE}`\n- Expired\n"
    project.write(
        {"spec.md": criteria, "junit.xml": junit(case("test_ac1_" + "long_" * 40), case("test_ac2", "fail", HOSTILE))}
    )
    project.check("--criteria", "spec.md")
    seen = observe(project, page, PROBE, width, is_dark)
    assert {"covered", "gap", "behavior-gap"} <= set(seen["all"])
    assert (seen["filtered"], seen["restored"]) == (["gap"], seen["all"])
    assert (seen["overflows"], seen["images"], seen["requests"], seen["background"]) == (False, 0, 0, background)
