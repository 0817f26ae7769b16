# Written by `make generate`.
name: Gate verdict
description: One deterministic verdict for a change, from tests, coverage and criteria.
branding:
  icon: shield
  color: green
inputs:
  tests:
    description: "Test reports of this commit. A label keeps platforms or packages apart. One `[LABEL=]GLOB` to a line."
  baseline:
    description: "Test reports of the base, a saved baseline, or `none`. One `[LABEL=]GLOB` to a line."
  outcome:
    description: "The test step's `outcome`, or its exit code."
  coverage:
    description: "Coverage reports. One `[LEVEL=]GLOB` to a line."
  tier:
    description: "Risk tier, which sets the coverage threshold."
  app-type:
    description: "Kind of application, which sets the test levels that count."
  patch:
    description: "Least coverage of the changed lines."
  criteria:
    description: "Criteria documents, or `issues` for those that the change closes. One `GLOB|issues` to a line."
  stage:
    description: "Stage gate to judge."
  task:
    description: "Which handoff, when several are active."
  completion:
    description: "Evidence root of the completion gate."
  base:
    description: "What to compare with. Default: from the event, else the default branch."
  prs:
    description: "Pull requests that are shipping. Default: found from the commits."
  config:
    description: "Config file. Default: gate.yml, .github/gate.yml or forge.yaml."
  only:
    description: "Judge only this check. One `CHECK` to a line."
  posture:
    description: "With `advisory`, a BLOCK exits 0."
  dry-run:
    description: "Exit 0 whatever the verdict."
    default: "false"
  run:
    description: "First run the suites."
    default: "false"
  suite:
    description: "Run only this suite, or one shard of it as `gate plan` names it. One `NAME` to a line."
  blame:
    description: "Bisect to the commit and pull request behind each new failure."
    default: "false"
  prove:
    description: "Run new and edited tests on the base's code, to see which fail there."
    default: "false"
  mutate:
    description: "Plant small bugs in the changed lines, to see whether the tests notice."
    default: "false"
  comment:
    description: "Keep one comment on the pull request up to date."
    default: "false"
  file-issues:
    description: "File issues for new failures, persistent flakes and untested criteria."
    default: "false"
  write-back:
    description: "Update tracked documents, such as review-tests.html."
    default: "false"
  name:
    description: "Tells a workflow's gates apart: each has its own comment and baseline artifact."
  out:
    description: "Output folder. Default: gate-out."
  format:
    description: "What to print: text, json or markdown."
  ci:
    description: "Behave as in GitHub Actions: annotations, summary and outputs."
    default: "false"
  command:
    description: "`check`, `run` or `plan`."
    default: "check"
  working-directory:
    description: "Folder, from the workspace, where relative paths start."
    default: "."
  token:
    description: "GitHub token. Read access is enough, unless `comment` or `file-issues` is on."
    default: "${{ github.token }}"
outputs:
  verdict:
    description: "PASS, BLOCK, SKIP or ERROR."
  allowed:
    description: "`true` exactly when the exit code would be 0 without `dry-run`."
  needs-review:
    description: "`false` only for a PASS or SKIP with no override and nothing that a person must read."
  reason:
    description: "The reason for the verdict, on one line."
  overridden:
    description: "`true` when an override turned a BLOCK into a PASS."
  new-failures:
    description: "How many tests fail now and did not at the base."
  score:
    description: "The weighted coverage score; empty without coverage."
  report:
    description: "Path of report.json, from the workspace."
  matrix:
    description: "From `plan`: the suites to run, for `strategy.matrix`."
  any:
    description: "From `plan`: `true` when the matrix is not empty."
runs:
  using: docker
  image: Dockerfile
