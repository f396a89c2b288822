version: "2"

run:
  build-tags: [duckdb_arrow]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [scaup]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocognit, intrange, nolintlint, unconvert, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
    rules:
      - { path: _test\.go, linters: [gocognit] }
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # ST1005 wants errors in lower case, but ours are whole sentences that users read.
      checks: [all, -ST1005, -QF1008]
    # Imports run one way: cmd -> magics -> agent/tools -> agent -> internal -> display.
    depguard:
      rules:
        kernel:
          list-mode: strict
          files: ["${base-path}/kernel/**"]
          allow: [$gostd, scaup/kernel, github.com/go-zeromq/zmq4, github.com/google/uuid]
        wiring:
          list-mode: lax
          files: [$all, "!${base-path}/cmd/**", "!${base-path}/bench/**", "!${base-path}/kernel/**", "!${base-path}/install/**"]
          deny:
            - { pkg: scaup/kernel, desc: only cmd knows the Jupyter protocol }
            - { pkg: scaup/install, desc: only cmd installs }
        below-magics:
          list-mode: lax
          files: ["${base-path}/agent/**", "${base-path}/install/**"]
          deny:
            - { pkg: scaup/magics, desc: imports run one way }
        below-tools:
          list-mode: lax
          files: ["${base-path}/agent/**", "!${base-path}/agent/tools/**", "!$test"]
          deny:
            - { pkg: scaup/agent/tools, desc: the wiring hands the agent its tools }
        internal:
          list-mode: lax
          files: ["${base-path}/internal/**"]
          deny:
            - { pkg: scaup/magics, desc: imports run one way }
            - { pkg: scaup/agent, desc: imports run one way }
        display:
          list-mode: lax
          files: ["${base-path}/display/**"]
          allow: [scaup/display]
          deny:
            - { pkg: scaup/, desc: display runs no query and is imported by the rest }
        sdks:
          list-mode: lax
          files: [$all, "!${base-path}/cmd/**", "!${base-path}/internal/llm/providers/**"]
          deny:
            - { pkg: scaup/internal/llm/providers, desc: the SDKs are slow to link; take an llm.Opener }
        duckdb:
          list-mode: lax
          files: [$all, "!${base-path}/internal/duck/**"]
          deny:
            - { pkg: github.com/duckdb, desc: only internal/duck imports DuckDB }
