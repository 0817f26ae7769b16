"""The peer's first half: junitparser, counting the reports that it is given."""

import sys
from collections import Counter

from junitparser import JUnitXml

outcomes: Counter[str] = Counter()
for path in sys.argv[1:]:
    for suite in JUnitXml.fromfile(path):
        for case in suite:
            result = case.result
            outcomes[type(result[0]).__name__ if result else "Passed"] += 1
print(dict(outcomes))
