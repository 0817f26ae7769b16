"""Just enough of the shell's syntax to find a program in a command and to add arguments to it."""

import os
import posixpath
import re
import shlex
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<redirect>(?:\d?>>?|&>|<)(?:&\d|[ \t]*[^\s|&;<>()]+))|(?P<operator>&&|\|\||[|&;\n()])|(?P<comment>\#.*)"""
    r"""|\\\n|(?P<word>(?:\$\([^()]*\)|[^\s'"|&;<>()\\]|'[^']*'|"(?:\\.|[^"\\])*"|\\.)+)"""
)
_ASSIGNMENT = re.compile(r"\w+=")


class Word(NamedTuple):
    text: str  # without its quotes
    start: int
    end: int


class Step(NamedTuple):
    """One program with its arguments, without the variables set before it and without redirections."""

    words: list[Word]
    is_piped: bool  # it reads the step before it
    is_redirected: bool

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def program(self) -> str:
        return posixpath.basename(self.words[0].text).removesuffix(".exe")


def steps_of(command: str) -> list[Step]:
    steps = [Step([], False, False)]
    for token in _TOKEN.finditer(command):
        if token["operator"]:
            steps.append(Step([], token[0] == "|", False))
        elif token["redirect"]:
            steps[-1] = steps[-1]._replace(is_redirected=steps[-1].is_redirected or token[0][0] != "2")
        elif token["word"] and (steps[-1].words or not _ASSIGNMENT.match(token[0])):
            steps[-1].words.append(Word("".join(shlex.split(token[0])), token.start(), token.end()))
    return [step for step in steps if step.words]


def with_python_path(command: str, folder: str, separator: str) -> str:
    """A command that sets PYTHONPATH itself would drop what the environment has there."""
    if not os.environ.get("PYTHONPATH"):  # unset, it leaves an empty entry, which stands for the current folder
        command = re.sub(r"\$PYTHONPATH\b|\$\{PYTHONPATH\}", lambda found: found[0] + separator, command)
    return re.sub(r"\bPYTHONPATH=", lambda found: found[0] + shlex.quote(folder + separator), command)
