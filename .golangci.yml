version: "2"

run:
  allow-parallel-runners: true
  build-tags: [integration]

linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
  settings:
    errcheck:
      exclude-functions:
        # These give a diagnostic that is already recorded, for adding notes to.
        - (*github.com/dfgen/dfgen/dsl.Diagnostic).Note
        - (*github.com/dfgen/dfgen/dsl.Diagnostics).Add
    gocritic:
      disabled-checks:
        - dupBranchBody # merge(f, f.rest) is the same code on both sides
        - ifElseChain # a filter that can fail, and whose .rest is read, has three ways out
        - commentFormatting # it takes a //line directive for a comment
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
          arguments: [disable-stuttering-check]
        - name: package-comments
    staticcheck:
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1008] # the default, but generated code may name embedded fields
  exclusions:
    # Users lint what dfgen writes, so it meets the same standard as the rest.
    generated: disable

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
