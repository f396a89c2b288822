# Every target sets up what it needs, from Go, a C compiler and Python alone.

PYTHON ?= python3
VENV ?= .venv
ENGINES ?= .cache/engines
# MODEL=none makes `make demo` and `make lab` do without a language model.
MODEL ?=
BENCH_FLAGS ?=
LAB_FLAGS ?=
FUZZ_TIME ?= 10s

TAGS := -tags $(shell sed -n 's/^tags=//p' scripts/build.sh)
# Without paths in them, compiled packages serve the tests, the linter and a wheel that pip builds in another folder.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath
# The tests of most packages each link DuckDB, which mold does several times faster.
FAST_LINK = $(shell $(CC) -fuse-ld=mold -Wl,--version >/dev/null 2>&1 && echo -ldflags=-extldflags=-fuse-ld=mold)
TOOLS := $(abspath $(VENV))/bin
# The linter's cache and cgo's cached output both hold a checkout's paths, so it shares neither with another checkout.
# The compiler's -D does nothing here but set this checkout's cgo packages apart in Go's cache.
LINT_APART = GOLANGCI_LINT_CACHE="$(CURDIR)/.cache/golangci-lint" \
	GOFLAGS="$(GOFLAGS) -gcflags=scaup/internal/duck/...=-D=$(firstword $(shell pwd | cksum))"
GOLANGCI_LINT_VERSION := v2.12.2
ACTIONLINT_VERSION := v1.7.12
GOLANGCI_LINT ?= $(or $(shell command -v golangci-lint),.cache/bin/golangci-lint)
ACTIONLINT ?= $(or $(shell command -v actionlint),.cache/bin/actionlint)

# The checkout's own kernelspec, so that nothing is written to the user's Jupyter folders.
JUPYTER := JUPYTER_PATH="$(CURDIR)/build/share/jupyter" PATH="$(TOOLS):$$PATH"
WITH_MODEL := MODEL="$(MODEL)" SCAUP_BIN="$(CURDIR)/bin/scaup" "$(TOOLS)/python" scripts/with_model.py
# With that status the script has said why there is no model, and the target goes on without one.
OR_WITHOUT_MODEL = || { [ $$? = 69 ] && "$(MAKE)" $@ MODEL=none; }
SKIP_AGENT := $(if $(filter none,$(MODEL)),--TagRemovePreprocessor.enabled=True --TagRemovePreprocessor.remove_cell_tags=agent)

.PHONY: build kernelspec demo lab test test-go test-python test-engines stress fuzz lint bench dist clean grid lint-grid reference
.PHONY: programs engines lint-code compile-race

build:
	scripts/build.sh bin/scaup

kernelspec: build
	@bin/scaup install --prefix build >/dev/null

demo: kernelspec $(VENV)/.jupyter
	$(JUPYTER) "$(TOOLS)/jupyter" nbconvert notebooks/tour.ipynb --to notebook --output-dir build/demo $(SKIP_AGENT)
	$(JUPYTER) $(WITH_MODEL) "$(TOOLS)/papermill" build/demo/tour.ipynb build/demo/tour.ipynb --cwd notebooks $(OR_WITHOUT_MODEL)
	$(JUPYTER) "$(TOOLS)/jupyter" nbconvert build/demo/tour.ipynb --to html
	@echo "The report is $(CURDIR)/build/demo/tour.html"

lab: kernelspec $(VENV)/.jupyter
	$(JUPYTER) $(WITH_MODEL) "$(TOOLS)/jupyter" lab notebooks/tour.ipynb $(LAB_FLAGS) $(OR_WITHOUT_MODEL)

# With --jobs, the goals of each line run at once. lint-grid is early because it rewrites files that the program embeds.
# The two suites take turns, or one could take a port that the other has just picked.
test: programs lint-grid $(VENV)/.dev
	@"$(MAKE)" --no-print-directory lint-code compile-race test-python
	@"$(MAKE)" --no-print-directory test-go

programs:
	@scripts/install_programs.sh

# Fills Go's cache for test-go, with the processor time that the Python tests leave.
compile-race:
	nice go build $(TAGS) $(FAST_LINK) -race ./...

# golangci-lint runs go vet.
test-go:
	go test $(TAGS) $(FAST_LINK) -race -vet=off -timeout 30m ./...

test-python: programs build $(VENV)/.dev
	"$(TOOLS)/pytest"

test-engines: build engines
	ENGINES="$(abspath $(ENGINES))" "$(TOOLS)/pytest" tests/engines

engines: $(ENGINES)/.installed

# conda-forge's Trino brings the Java that Spark needs too.
$(ENGINES)/.installed: requirements/spark.txt | $(VENV)/.dev
	@command -v micromamba >/dev/null || { echo "The engines are installed with micromamba: https://mamba.readthedocs.io"; exit 1; }
	micromamba create --yes --quiet --prefix "$(abspath $(ENGINES))" --channel conda-forge trino-server=434
	"$(TOOLS)/python" -m pip install --quiet --disable-pip-version-check --upgrade --target "$(ENGINES)/spark" -r $<
	@touch $@

stress: build $(VENV)/.dev
	"$(TOOLS)/pytest" tests/stress

# Go fuzzes one target at a time.
fuzz:
	@grep -r --include='*_test.go' --exclude-dir='.?*' -o '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ target; do \
		go test $(TAGS) $(FAST_LINK) "$${file%/*}" -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZ_TIME) || exit; done

lint: lint-grid lint-code

lint-code: $(GOLANGCI_LINT) $(ACTIONLINT) $(VENV)/.dev
	$(LINT_APART) nice $(GOLANGCI_LINT) run ./...
	"$(TOOLS)/ruff" check .
	"$(TOOLS)/ruff" format --check .
	"$(TOOLS)/mypy"
	$(ACTIONLINT)

reference: build $(VENV)/.dev
	UPDATE_REFERENCE=1 "$(TOOLS)/pytest" --quiet tests/test_docs.py -k reference

# The JupyterLab extension is committed as built, so only these two targets need Node.
grid: install/grid/node_modules/.package-lock.json
	cd install/grid && npm run --silent build

ifeq ($(shell command -v npm)$(CI),)
lint-grid:
	@echo "SKIPPED: checking the JupyterLab extension needs npm"
else
lint-grid: install/grid/node_modules/.package-lock.json
	cd install/grid && npm run --silent lint
	rm -rf build/labextension && mkdir -p build && cp -R install/grid/labextension build/
	$(MAKE) --no-print-directory grid
	@diff -rq build/labextension install/grid/labextension || \
		{ echo "install/grid/labextension did not match its source. It does now: commit it."; exit 1; }
endif

install/grid/node_modules/.package-lock.json: install/grid/package-lock.json
	cd install/grid && npm ci --ignore-scripts

# These two build the program as it is released.
bench dist: export RELEASE := 1

bench: build $(VENV)/.bench
	go build $(TAGS) -o bin/floor ./bench/floor
	go test $(TAGS) -c -o bin/ ./agent ./magics
	"$(TOOLS)/python" -m bench $(BENCH_FLAGS)

dist: $(VENV)/.dist
	"$(TOOLS)/python" -m build --wheel

clean:
	rm -rf bin build dist

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv "$(VENV)"

# One stamp for each file in requirements/.
$(VENV)/.%: requirements/%.txt $(wildcard requirements/*.txt) | $(VENV)/pyvenv.cfg
	"$(TOOLS)/python" -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@

.cache/bin/golangci-lint:
	GOBIN="$(CURDIR)/.cache/bin" nice go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

.cache/bin/actionlint:
	GOBIN="$(CURDIR)/.cache/bin" nice go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT_VERSION)
