suites:
  - name: unit
    command: python -m pytest -q --cov=shop --cov-report=xml:out/coverage.xml
    coverage: out/coverage.xml
coverage: {patch: 80}
