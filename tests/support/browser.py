"""A page in headless Chromium."""

import html
import json
import os
import re
import subprocess

from support.tools import need

_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


def observe(project, page, script, width=1280, is_dark=False):
    """Run a script at the end of one of Gate's pages, and return what it has put into `seen`."""
    probe = f"<script>const seen = {{}};\n{script}\ndocument.title = JSON.stringify(seen);</script>"
    project.write({"probe.html": project.read(f"gate-out/{page}") + probe})
    flags = [*_FLAGS, f"--user-data-dir={project.path.parent / 'profile'}", f"--window-size={width},900"]
    flags += [f"--blink-settings=preferredColorScheme={int(not is_dark)}", *["--no-sandbox"] * (os.geteuid() == 0)]
    command = [need("chromium"), *flags, "--dump-dom", (project.path / "probe.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=200).stdout
    return json.loads(html.unescape(re.search(r"<title>(.*?)</title>", dom)[1]))
