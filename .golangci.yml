version: "2"

run:
  build-tags: [duckdb_arrow, arrow_json_stdlib, sqlite_math_functions, sqlite_fts5]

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
    # Imports run one way: cmd -> magics -> agent/tools -> agent -> sandbox -> session and data -> duck, llm and display.
    # At the bottom are internal/table, answer, sql, text and sys.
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
        bottom:
          list-mode: lax
          files:
            - "${base-path}/internal/table/**"
            - "${base-path}/internal/answer/**"
            - "${base-path}/internal/sql/**"
            - "${base-path}/internal/text/**"
            - "${base-path}/internal/sys/**"
            - "!$test"
          allow: [scaup/internal/table, scaup/internal/sql, scaup/internal/text, scaup/internal/sys]
          deny:
            - { pkg: scaup/, desc: these packages are imported by all the rest }
        display:
          list-mode: lax
          files: ["${base-path}/display/**"]
          allow: [scaup/display, scaup/internal/table, scaup/internal/answer, scaup/internal/text]
          deny:
            - { pkg: scaup/, desc: display renders the data model and runs no query }
        duck:
          list-mode: lax
          files: ["${base-path}/internal/duck/**"]
          allow: [scaup/internal/duck, scaup/internal/stale, scaup/internal/table, scaup/internal/sql, scaup/internal/text, scaup/internal/sys]
          deny:
            - { pkg: scaup/, desc: the database knows nothing of what is done with its results }
        stale:
          list-mode: lax
          files: ["${base-path}/internal/stale/**"]
          allow: [scaup/internal/sql, scaup/internal/sys]
          deny:
            - { pkg: scaup/, desc: it is told what was read and written and runs no SQL }
        guard-and-catalog:
          list-mode: lax
          files: ["${base-path}/internal/duck/guard/**", "${base-path}/internal/duck/catalog/**", "!$test"]
          deny:
            - { pkg: github.com/duckdb, desc: they are handed a function that runs a query }
        llm:
          list-mode: lax
          files: ["${base-path}/internal/llm/**"]
          allow: [scaup/internal/llm, scaup/internal/text, scaup/internal/sys]
          deny:
            - { pkg: scaup/, desc: a model's client knows nothing of data or of the notebook }
        profile:
          list-mode: lax
          files: ["${base-path}/internal/profile/**", "!$test"]
          allow: [scaup/internal/profile, scaup/internal/llm, scaup/internal/text, scaup/internal/sys]
          deny:
            - { pkg: scaup/, desc: a profile is only configuration }
        data:
          list-mode: lax
          files: ["${base-path}/internal/data/**"]
          deny:
            - { pkg: scaup/internal/session, desc: the caller hands over the database }
            - { pkg: scaup/internal/llm, desc: loading and showing data needs no model }
            - { pkg: scaup/internal/profile, desc: the caller hands over the settings }
            - { pkg: scaup/internal/sandbox, desc: imports run one way }
        session:
          list-mode: lax
          files: ["${base-path}/internal/session/**"]
          deny:
            - { pkg: scaup/internal/sandbox, desc: imports run one way }
            - { pkg: scaup/internal/notebook, desc: a session outlives its notebook }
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
