# Written by `make generate`.
name: Gate verdict on the host
description: Gate with the caller's toolchain, on Linux, macOS or Windows.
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
    value: ${{ steps.gate.outputs.verdict }}
  allowed:
    description: "`true` exactly when the exit code would be 0 without `dry-run`."
    value: ${{ steps.gate.outputs.allowed }}
  needs-review:
    description: "`false` only for a PASS or SKIP with no override and nothing that a person must read."
    value: ${{ steps.gate.outputs.needs-review }}
  reason:
    description: "The reason for the verdict, on one line."
    value: ${{ steps.gate.outputs.reason }}
  overridden:
    description: "`true` when an override turned a BLOCK into a PASS."
    value: ${{ steps.gate.outputs.overridden }}
  new-failures:
    description: "How many tests fail now and did not at the base."
    value: ${{ steps.gate.outputs.new-failures }}
  score:
    description: "The weighted coverage score; empty without coverage."
    value: ${{ steps.gate.outputs.score }}
  report:
    description: "Path of report.json, from the workspace."
    value: ${{ steps.gate.outputs.report }}
  matrix:
    description: "From `plan`: the suites to run, for `strategy.matrix`."
    value: ${{ steps.gate.outputs.matrix }}
  any:
    description: "From `plan`: `true` when the matrix is not empty."
    value: ${{ steps.gate.outputs.any }}
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/install.sh"
    - id: gate
      shell: bash
      run: exec "$GATE_PYTHON" -I "$GITHUB_ACTION_PATH/../entrypoint.py"
      env:
        GATE_PYTHON: ${{ steps.install.outputs.python }}
        INPUT_TESTS: ${{ inputs.tests }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_OUTCOME: ${{ inputs.outcome }}
        INPUT_COVERAGE: ${{ inputs.coverage }}
        INPUT_TIER: ${{ inputs.tier }}
        INPUT_APP_TYPE: ${{ inputs.app-type }}
        INPUT_PATCH: ${{ inputs.patch }}
        INPUT_CRITERIA: ${{ inputs.criteria }}
        INPUT_STAGE: ${{ inputs.stage }}
        INPUT_TASK: ${{ inputs.task }}
        INPUT_COMPLETION: ${{ inputs.completion }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_PRS: ${{ inputs.prs }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_ONLY: ${{ inputs.only }}
        INPUT_POSTURE: ${{ inputs.posture }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_BLAME: ${{ inputs.blame }}
        INPUT_PROVE: ${{ inputs.prove }}
        INPUT_MUTATE: ${{ inputs.mutate }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_FILE_ISSUES: ${{ inputs.file-issues }}
        INPUT_WRITE_BACK: ${{ inputs.write-back }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_CI: ${{ inputs.ci }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_TOKEN: ${{ inputs.token }}
