"""Makes Gate's environment in the folder that is given. install.sh runs this with a Python that it has found."""

import os
import re
import subprocess
import sys
import sysconfig
import venv
from importlib.util import find_spec
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
MAX_INSTALLERS = 4
# Any other setting of pip's is meant for the project's packages.
_HOW_TO_DOWNLOAD = re.compile(r"PIP_.*(?:INDEX|LINKS|CERT|PROXY|TRUSTED|TIMEOUT|RETRIES|CACHE|KEYRING|CONFIG_FILE).*")
_INSTALL = ("-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-user")
# Gate imports a small part of these packages, so compiling the rest would be wasted.
_LOCKED = ("--require-hashes", "--no-deps", "--no-compile")


def pip_environment(empty_file: Path) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name[:4] != "PIP_" or _HOW_TO_DOWNLOAD.fullmatch(name)}
    kept = {name: value for name, value in kept.items() if name not in ("GITHUB_TOKEN", "GH_TOKEN")}
    # These outrank the same settings in pip's config files. A URL, because pip splits the value at spaces.
    return kept | {"PIP_CONSTRAINT": empty_file.as_uri(), "PIP_REQUIRE_VIRTUALENV": "false"}


def install(folder: Path, own_python: str) -> int:
    # Putting pip into the environment takes as long as all the rest, so this Python's own is used if it has one.
    has_pip = find_spec("pip") is not None
    venv.create(folder, clear=True, symlinks=os.name != "nt", with_pip=not has_pip)
    (folder / "empty.txt").touch()
    env = pip_environment(folder / "empty.txt")
    requirements = re.split(r"\n(?=\w)", (SOURCE / "requirements.txt").read_text("utf-8"))
    # pip downloads one package at a time and uses one core, so several share the list.
    shares = [folder / f"packages-{number}" for number in range(min(os.cpu_count() or 1, MAX_INSTALLERS))]
    installers = []
    for number, share in enumerate(shares):
        listing = share.with_suffix(".txt")
        listing.write_text("\n".join(requirements[number :: len(shares)]), "utf-8")
        arguments = (*_INSTALL, *_LOCKED, f"--target={share}", f"--requirement={listing}")
        installers.append(subprocess.Popen([sys.executable if has_pip else own_python, *arguments], env=env))
    # The action's own folder is the package: there is nothing to build.
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    (packages / "gate.pth").write_text("".join(f"{path}\n" for path in (SOURCE, *shares)))
    return 2 if any([installer.wait() for installer in installers]) else 0  # noqa: C419 (waits for every one)


if __name__ == "__main__":
    sys.exit(install(Path(sys.argv[1]).resolve(), sys.argv[2]))
