version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forcetypeassert
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    modernize:
      # Joining a few lines of HCL in a loop reads better than a builder.
      disable: [stringsbuilder]
    depguard:
      rules:
        only-the-provider-knows-terraform:
          files: ["**/internal/**", "!**/internal/provider/**", "!$test"]
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-framework
              desc: only internal/provider imports the framework
        the-simulator-is-never-linked-in:
          files: ["**/internal/**", "**/main.go", "!**/internal/testing/simulator/**", "!**/internal/testing/tftest/**", "!**/recipetest/**", "!**/tools/**", "!$test"]
          deny:
            - pkg: github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator
              desc: the simulator is for tests and tools
        the-simulator-has-its-own-wire-types:
          files: ["**/internal/testing/simulator/**"]
          deny:
            - pkg: github.com/e2b-tf/terraform-provider-e2b/internal/e2b
              desc: a misspelt field must not agree with itself
  exclusions:
    presets: [std-error-handling, comments]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
