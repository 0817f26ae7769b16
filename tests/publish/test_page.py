"""report.html as the annotated change."""

import re

import pytest

from support.browser import observe
from support.reports import case, junit
from support.suites import pytest_file

HOSTILE = "</td></table></script><img src=x onerror=document.title='broken'>"
TOKEN = "ghs_0123456789abcdefghij"
PROBE = """
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (row) => [...row.cells].map((cell) => cell.textContent);
seen.headings = all("h2").map((heading) => heading.firstChild.textContent.trim());
seen.files = all(".file > summary > code").map((name) => name.textContent);
seen.cart = [...document.getElementById("/cart.py").querySelectorAll("tbody tr")]
  .map((row) => [row.className, ...texts(row)]);
seen.tests = all("section tr[data-status]").map(texts);
seen.deadLinks = all("a").filter((link) => !document.getElementById(link.hash.slice(1))).length;
seen.sides = all(".sides pre").map((side) => [side.textContent, side.getBoundingClientRect().top]);
const link = document.querySelector(".card a");
link.focus();
seen.takesFocus = document.activeElement === link;
link.click();
const card = document.querySelector(":target");
seen.jump = [card === document.activeElement, texts(card.closest("tr").previousElementSibling)[2]];
const removal = [...document.querySelectorAll(".card a")].find((link) => link.textContent.includes("test_old"));
seen.removalIsIn = document.querySelector(removal.hash).closest(".diff").parentElement.id;
seen.overflows = document.documentElement.scrollWidth > innerWidth;
seen.loaded = document.images.length + performance.getEntriesByType("resource").length;
"""


def change(project, before, after, *args, env=None, **reports):
    project.commit(before)
    project.branch()
    project.commit(after)
    project.write({"junit.xml": junit(test_a="pass"), **reports})
    return project.check("--base", "main", "--tests", "junit.xml", *args, env=env)


def page(project):
    return project.read("gate-out/report.html")


@pytest.mark.parametrize(("width", "is_dark"), [(1280, False), (390, True)])
def test_the_page_is_the_annotated_change(project, width, is_dark):
    tests = {"test_total": "assert cart.total(1) == 1", "test_old": "assert cart.old() is None"}
    before = {"cart.py": "def total(n):\n    return n\n", "tests/test_cart.py": pytest_file(**tests), "a.md": "Old\n"}
    after = {
        "cart.py": f'def total(n):\n    if n < 0:\n        raise ValueError("{HOSTILE}")\n    return n + 1\n',
        "tests/test_cart.py": pytest_file(test_total="assert cart.total(1) == 2", test_new="assert cart.total(5) > 9"),
        "a.md": "New \u202e" + "x" * 300,
    }
    report = junit(test_total="pass", test_new="fail").replace('name="test_total"', 'name="test_total" time="1.5"')
    reports = {"junit.xml": report, "lcov.info": "SF:cart.py\nDA:1,1\nDA:2,1\nDA:3,0\nDA:4,1\nend_of_record\n"}
    change(project, before, after, "--coverage", "lcov.info", "--patch", "50", **reports)
    seen = observe(project, "report.html", PROBE, width, is_dark)
    assert seen["headings"][:3] == ["What blocks", "Read before merging", "The change"]
    assert seen["files"] == ["tests/test_cart.py", "cart.py", "a.md"]
    assert seen["cart"] == [
        ["same", "1", "", "def total(n):"],
        ["del", "2", "", "    return n"],
        ["add", "2", "ran", "    if n < 0:"],
        ["add missed", "3", "not run", f'        raise ValueError("{HOSTILE}")'],
        ["add", "4", "ran", "    return n + 1"],
    ]
    assert seen["tests"] == [
        ["removed", "tests/test_cart.py::test_old", "", ""],
        ["edited", "tests/test_cart.py::test_total", "", "1.500 s"],
        ["added", "tests/test_cart.py::test_new", "", ""],
    ]
    tops = dict(seen["sides"])
    assert (tops["assert cart.total(1) == 1"] == tops["assert cart.total(1) == 2"]) == (width > 800)
    assert (seen["takesFocus"], seen["jump"]) == (True, [True, "def test_new():"])
    assert seen["removalIsIn"] == "/tests/test_cart.py"
    assert (seen["deadLinks"], seen["overflows"], seen["loaded"]) == (0, False, 0)
    assert "New \\u202e" in page(project)


def test_a_change_of_ten_thousand_files_says_what_is_left_out(project):
    project.commit()
    project.branch()
    project.write({f"src/m{index}.py": "x = 1\n" * 50 for index in range(10_000)})
    project.write({"junit.xml": junit(test_a="pass")})
    project.check("--base", "main", "--tests", "junit.xml")
    html = page(project)
    assert (html.count('class="file"'), "9,960 files are not drawn" in html, len(html) < 300_000) == (40, True, True)


def test_failures_with_one_cause_are_one_entry_that_leads_to_each(project):
    tests = {f"test_{index}": "assert cart.x" for index in range(120)}
    reports = {"junit.xml": junit(*(case(name, "fail", "no database") for name in tests))}
    change(project, {"tests/test_cart.py": pytest_file(**tests)}, {"cart.py": "x = 0\n"}, **reports)
    top, _, files = page(project).partition("<h2>The change")
    assert (top.count("no database"), "20 more findings are only in report.json" in top) == (1, True)
    assert set(re.findall(r'href="#(finding-\d+)', top)) == set(re.findall(r'id="(finding-\d+)', files)) != set()
    assert files.index('id="/cart.py"') < files.index('id="/tests/test_cart.py"')


def test_a_long_file_keeps_the_lines_that_did_not_run(project):
    lcov = "SF:cart.py\n" + "".join(f"DA:{line},{int(line != 2900)}\n" for line in range(1, 3001)) + "end_of_record\n"
    source = "".join(f"x = {line}\n" for line in range(1, 3001))
    change(project, {}, {"cart.py": source}, "--coverage", "lcov.info", "--patch", "50", **{"lcov.info": lcov})
    assert "<td>2900<td>not run<td>x = 2900" in page(project)
    assert "2,600 more changed lines of this file did not fit" in page(project)


def test_unusual_files_are_named_and_nothing_private_is_drawn(project, tmp_path):
    (tmp_path / "outside.py").write_text("private")
    (project.path / "link.py").symlink_to(tmp_path / "outside.py")
    lines = "".join(f"line {number}\n" for number in range(20))
    before = {"gone.py": "x = 1\n", "old.txt": lines, "emptied.py": "y = 2\n", "top.txt": f"first\n{lines}last\n"}
    after = {"gone.py": None, "old.txt": None, "new é#.txt": lines + "more", "emptied.py": "", "top.txt": lines}
    after |= {"logo.png": b"\0private", "k_e_y.py": f"key = '{'x' * 380}{TOKEN}'\n"}
    report = junit(case(f"test_a_long_name[{TOKEN}]", "fail"))
    change(project, before, after, env={"ACTIONS_RUNTIME_TOKEN": TOKEN}, **{"junit.xml": report, ".env": "private"})
    html = page(project).replace("<wbr>", "")
    assert not re.search("private|ghs_0", html)
    assert re.findall(r'<tr class="del"><td>\d+<td><td>(.*?)</tr>', html) == ["y = 2", "first", "last"]
    assert all(words in html for words in ("is deleted", "is binary", "renamed from <code>old.txt", "link.py"))
