- id: loadlint
  name: loadlint
  description: Refuse a commit in which instruction text for coding agents is lost or over a limit.
  entry: loadlint check --staged
  language: rust
  # Any file can be imported, and a commit that only deletes gives a hook no file names.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: loadlint-system
  name: loadlint
  description: The same check, with the loadlint that is on PATH. Nothing is compiled.
  entry: loadlint check --staged
  language: system
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
