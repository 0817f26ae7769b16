"""The example projects of the evidence gates, as repositories to edit."""

import re
import shutil

from support.project import ROOT


def copy_example(project, name):
    shutil.copytree(ROOT / "examples" / name, project.path, dirs_exist_ok=True)


def commit_all(project):
    project.git("add", "--all")
    return project.commit()


def edit(project, name, old, new):
    text = project.read(name)
    assert old in text
    project.write({name: text.replace(old, new)})


def append(project, name, text):
    project.write({name: project.read(name) + text})


def walk_through(project, page):
    """Run the commands of a manual page as a reader would, and return what they print."""
    script = re.search(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)[1]
    done = project.sh(f"set -e\nexport TMPDIR='{project.path.parent}'\ncd '{ROOT}'\n{script}")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


AS_SAVED = {
    "bom-crlf": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "pasted": lambda text: text.replace("## ", "\x1b[1m##\xa0").replace("#\x1b[1m", "\x1b[1m#").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}
