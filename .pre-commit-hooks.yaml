- id: gate
  name: Gate
  description: Run the suites and give the verdict before a push.
  entry: gate check --run
  language: python
  language_version: python3.15
  stages: [pre-push]
  always_run: true
  pass_filenames: false
