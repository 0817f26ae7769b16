"""Lends Gate's token to one `git fetch`, for a checkout that kept no credentials of its own."""

import os
from base64 import b64encode
from collections.abc import Mapping

from gate.core.environment import Environment
from gate.core.secrets import add_secret


def with_token(variables: Mapping[str, str], environment: Environment) -> dict[str, str]:
    """These variables, with git settings that send the token to the runner's GitHub and nowhere else."""
    credential = b64encode(f"x-access-token:{environment.token}".encode()).decode()
    add_secret(credential)
    server = f"http.{environment.server_url}/"
    settings = (
        (f"{server}.extraHeader", ""),  # drops the header of actions/checkout, since GitHub refuses two
        (f"{server}.extraHeader", f"Authorization: Basic {credential}"),
        (f"{server}.followRedirects", "false"),  # git would take the header along
        # Each of these can start a program, which would inherit the variables.
        ("core.hooksPath", os.devnull),
        ("core.fsmonitor", ""),
        ("credential.helper", ""),
    )
    # A trace can write settings and headers to a file.
    lent = {name: value for name, value in variables.items() if not name.startswith("GIT_TRACE")}
    first = int(lent.get("GIT_CONFIG_COUNT") or 0)
    for number, (key, value) in enumerate(settings, first):
        lent |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return lent | {"GIT_CONFIG_COUNT": str(first + len(settings)), "GIT_ASKPASS": "", "GIT_TRACE2_EVENT": "0"}
