# yaml-language-server: $schema=schemas/config.schema.json
tests:
  reports: build/junit.xml
coverage:
  reports: build/coverage.xml
  tier: regulated
  patch: 85
criteria:
  from: docs/guarantees.md
