"""`go test`, which takes packages and a pattern for the names of top-level tests."""

import re
import shlex
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from gate.repo.syntax import read_source
from gate.runner.adapters.adapter import Adapter, Call, Setting, Shard, Target
from gate.runner.plugin.gate_split import digest, share_of
from gate.runner.shell import steps_of

_PACKAGE = re.compile(r"\.{1,2}(?:/.*)?|.*/\.\.\.|\$\(go list.*")
_TAKES_A_PATH = ("-coverpkg", "-coverprofile", "-o", "-outputdir", "-modfile", "-C")


class GoTest(Adapter):
    name = "go"

    def whole(self, setting: Setting) -> Call:
        return self._call([], setting)

    def narrow(self, targets: Sequence[Target], setting: Setting) -> Call:
        # A subtest runs through its parent.
        names = {target.name.partition("/")[0] for target in targets if target.name}
        for file in (target.file for target in targets if not target.name and target.file.is_file()):
            names.update(test.name for test in read_source(file.name, file.read_bytes()).tests())
        packages = sorted({str(target.file.parent) for target in targets})
        return self._for_packages(packages)._call([run_flag(names), "-count=1"], setting)

    def shard(self, shard: Shard, setting: Setting) -> Call:
        """Namesakes in several packages go to one shard, since a pattern cannot tell them apart."""
        listing = setting.ask(self.with_arguments(["-list=.", "-json=false"], "; exit #"))
        names, seconds = set(re.findall(r"(?m)^(?:Test|Fuzz|Example)\w*$", listing)), Counter[str]()
        for times in shard.seconds.values():
            seconds.update(times)
        # Even with no test of its own a shard builds the packages, so a broken build is never missed.
        call = self._call([run_flag(share_of(names, seconds, shard.number, shard.of))], setting)
        return call._replace(listing=digest(names))

    def _for_packages(self, packages: Sequence[str]) -> GoTest:
        words, command = self.step.words, self.command
        listed = [
            word
            for before, word in pairwise(words)
            if _PACKAGE.fullmatch(word.text) and before.text not in _TAKES_A_PATH
        ]
        if not listed:
            return self
        for word in reversed(listed):
            command = command[: word.start] + (shlex.join(packages) if word is listed[0] else "") + command[word.end :]
        return GoTest(command, next(step for step in steps_of(command) if step.words[0] == words[0]))

    def _call(self, arguments: Sequence[str], setting: Setting) -> Call:
        steps = steps_of(self.command)
        is_consumed = self.step.is_redirected or any(step.is_piped for step in steps)
        if is_consumed or not setting.wants_report:
            return Call(self.with_arguments(arguments))
        report = (setting.scratch / "go.json").as_posix()
        return Call(self.with_arguments([*arguments, "-json"], f" | tee {shlex.quote(report)}"), report=report)


def run_flag(names: Collection[str]) -> str:
    return f"-run=^({'|'.join(sorted(names))})$"
