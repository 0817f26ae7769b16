"""JaCoCo XML, which Kover writes too. A path is the package and the file's name, without the source root."""

from gate.checks.coverage.formats.elements import attribute, line_elements
from gate.checks.coverage.formats.lines import Coverage, from_counts, from_records
from gate.core.text import ForeignFormatError
from gate.core.xml import records

_CONTAINERS = frozenset({"group", "package"})


def read(data: bytes) -> Coverage:
    files, recognised = [], False
    for ancestors, elements in records(data, _CONTAINERS):
        for element in elements:
            recognised = recognised or element.tag in ("sessioninfo", "counter", "package")
            if element.tag != "sourcefile":
                continue
            lines = line_elements(element, "nr", "ci")
            if not lines.total and (counter := element.find("counter[@type='LINE']")) is not None:
                covered = int(attribute(counter, "covered"))
                lines = from_counts(covered + int(attribute(counter, "missed")), covered)
            files.append((f"{ancestors[-1].get('name', '')}/{attribute(element, 'name')}".removeprefix("/"), lines))
    if not recognised:
        raise ForeignFormatError("XML with the root `report`, but not JaCoCo's")
    return from_records("jacoco", files)
