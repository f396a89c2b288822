name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    # DuckDB is linked through cgo, so each wheel is built on its own platform.
    # A Linux program needs the glibc and libstdc++ that it was linked with, so those are RHEL 8's.
    strategy:
      fail-fast: false
      matrix:
        include:
          - runner: ubuntu-24.04
            container: quay.io/pypa/manylinux_2_28_x86_64
          - runner: ubuntu-24.04-arm
            container: quay.io/pypa/manylinux_2_28_aarch64
          - runner: macos-26
          - runner: macos-26-intel
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    env:
      # In a container the checkout belongs to another user, so git would refuse to describe it.
      GOFLAGS: -buildvcs=false
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # This reads the toolchain line.
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - if: runner.os == 'macOS'
        uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - if: runner.os == 'Linux'
        run: echo /opt/python/cp313-cp313/bin >> "$GITHUB_PATH"
      - run: make dist
      - name: Check the symbol versions, and tag the wheel
        if: runner.os == 'Linux'
        run: |
          auditwheel repair --plat "manylinux_2_28_$(uname -m)" --only-plat --wheel-dir dist dist/*-linux_*.whl
          rm dist/*-linux_*.whl
      - name: Run a notebook on the wheel, outside the checkout
        run: |
          cd "$RUNNER_TEMP"
          python3 -m venv fresh
          fresh/bin/pip install "$GITHUB_WORKSPACE"/dist/*.whl -r "$GITHUB_WORKSPACE/requirements/jupyter.txt"
          fresh/bin/jupyter nbconvert "$GITHUB_WORKSPACE/notebooks/tour.ipynb" --to notebook --output-dir . \
            --TagRemovePreprocessor.enabled=True --TagRemovePreprocessor.remove_cell_tags=agent
          fresh/bin/papermill tour.ipynb out.ipynb --cwd "$GITHUB_WORKSPACE/notebooks" -p island Dream
          fresh/bin/jupyter labextension list 2>&1 | grep 'scaup-grid.*enabled.*OK'
          test "$GITHUB_REF_TYPE" != tag || test "$(fresh/bin/scaup version | cut -d' ' -f2)" = "${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.runner }}
          path: dist/*.whl
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: wheel
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/*.whl --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
