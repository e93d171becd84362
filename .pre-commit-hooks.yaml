# A change to one file can break the games that include or extend it, so the hook lints a whole folder.
# Override `args` to name other folders, or to add --strict.
- id: scenarist-lint
  name: scenarist lint
  description: Find errors and likely mistakes in tabletop game scenarios.
  entry: scenarist lint
  args: ["."]
  language: python
  files: \.(scn|ya?ml|csv|tsv)$
  pass_filenames: false
  # Without this, pre-commit hides the warnings of a run that passes.
  verbose: true
