# `language: python` builds through pyproject.toml, which heeds Cargo.lock; `language: rust` would not.
# pre-commit hides the output of a hook that passes, so `verbose` is what shows warnings.
- id: git-audit
  name: git-audit
  description: Check the commit message against what is about to be committed
  entry: git-audit hook commit-msg
  language: python
  stages: [commit-msg]
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: git-audit-push
  name: git-audit (push)
  description: Audit the new commits before they are pushed
  entry: git-audit hook pre-push
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: 3.2.0
