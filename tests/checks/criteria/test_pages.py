"""The HTML pages in headless Chromium."""

import html
import json
import os
import re
import subprocess

import pytest

from support.reports import case, junit
from support.tools import need

HOSTILE = "</script><img src=x onerror=document.title='broken'>"
OFFLINE = (
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
PROBE = """<script>
const shown = () => [...document.querySelectorAll("tr[data-status]")]
  .filter((row) => row.offsetParent).map((row) => row.dataset.status);
const seen = {all: shown(), overflows: document.documentElement.scrollWidth > innerWidth};
seen.images = document.images.length;
seen.background = getComputedStyle(document.body).backgroundColor;
seen.requests = performance.getEntriesByType("resource").length;
for (const step of ["filtered", "restored"]) {
  document.querySelector("[data-filter=gap]").click();
  seen[step] = shown();
}
document.title = JSON.stringify(seen);
</script>"""


@pytest.mark.parametrize(
    ("width", "scheme", "background"), [(1280, 1, "rgb(255, 255, 255)"), (390, 0, "rgb(14, 17, 22)")]
)
@pytest.mark.parametrize("page", ["report.html", "features/spec/review-tests.html"])
def test_a_page_fits_filters_and_needs_no_network(project, tmp_path, page, width, scheme, background):
    criteria = f"## Acceptance criteria\n- Saved\n- `{HOSTILE}`\n- Expired\n"
    project.write(
        {"spec.md": criteria, "junit.xml": junit(case("test_ac1_" + "long_" * 40), case("test_ac2", "fail", HOSTILE))}
    )
    project.check("--criteria", "spec.md")
    project.write({"probe.html": project.read(f"gate-out/{page}") + PROBE})
    flags = [
        "--headless",
        "--disable-gpu",
        *OFFLINE,
        f"--user-data-dir={tmp_path / 'profile'}",
        f"--window-size={width},900",
    ]
    flags += [f"--blink-settings=preferredColorScheme={scheme}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    dom = subprocess.run(
        [need("chromium"), *flags, "--dump-dom", (project.path / "probe.html").as_uri()],
        capture_output=True,
        text=True,
        timeout=200,
    ).stdout
    seen = json.loads(html.unescape(re.search(r"<title>(.*?)</title>", dom)[1]))
    assert {"covered", "gap", "behavior-gap"} <= set(seen["all"])
    assert (seen["filtered"], seen["restored"]) == (["gap"], seen["all"])
    assert (seen["overflows"], seen["images"], seen["requests"], seen["background"]) == (False, 0, 0, background)
