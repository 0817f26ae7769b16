"""Test names by class or file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

TestId = tuple[str, str]  # the class or file, and the name


def single_line(name: str) -> str:
    return name.replace("\n", " ")


class Names:
    """Passing tests are nearly all of a run, and few are ever looked at by name.

    So a group's names are kept as lines of one text, which passes between processes, compares and saves many times
    faster than a string for each test.
    """

    def __init__(self, texts: Mapping[str, str] | None = None) -> None:
        self._texts = {group: [text] for group, text in (texts or {}).items()}

    @classmethod
    def of_tests(cls, tests: Iterable[TestId]) -> Names:
        names = cls()
        for test in tests:
            names.add(*test)
        return names

    def __reduce__(self) -> tuple[type[Names], tuple[dict[str, str]]]:
        return Names, (self.as_texts(),)

    def __len__(self) -> int:
        return sum(text.count("\n") + 1 for texts in self._texts.values() for text in texts)

    def __bool__(self) -> bool:
        return bool(self._texts)

    def __iter__(self) -> Iterator[TestId]:
        return ((group, name) for group in self._texts for name in self.of(group))

    @property
    def groups(self) -> list[str]:
        return list(self._texts)

    def add(self, group: str, name: str) -> None:
        self._texts.setdefault(group, []).append(single_line(name))

    def add_lines(self, group: str, names: Sequence[str]) -> None:
        if names:
            self._texts.setdefault(group, []).append("\n".join(names))

    def extend(self, other: Names, renamed: Mapping[str, str]) -> None:
        for group, texts in other._texts.items():
            self._texts.setdefault(renamed.get(group, group), []).extend(texts)

    def renamed(self, tests: Mapping[TestId, TestId | None]) -> Names:
        """A test that maps to None is left out."""
        touched = {group for group, _ in tests}
        names = Names({group: text for group, text in self.as_texts().items() if group not in touched})
        for test in ((group, name) for group in self._texts if group in touched for name in self.of(group)):
            if target := tests.get(test, test):
                names.add(*target)
        return names

    def pop(self, group: str) -> list[str]:
        return self._texts.pop(group)

    def text(self, group: str) -> str | None:
        return "\n".join(self._texts[group]) if group in self._texts else None

    def of(self, group: str) -> list[str]:
        text = self.text(group)
        return [] if text is None else text.split("\n")

    def as_texts(self) -> dict[str, str]:
        return {group: "\n".join(texts) for group, texts in self._texts.items()}
