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
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: make dist
      - name: Tag the wheel with the oldest glibc that it runs on
        if: runner.os == 'Linux'
        run: |
          python -m pip install auditwheel patchelf
          auditwheel repair --wheel-dir dist dist/*-linux_*.whl
          rm dist/*-linux_*.whl
      - name: Run a notebook on the wheel, outside the checkout
        working-directory: ${{ runner.temp }}
        run: |
          python -m venv fresh
          fresh/bin/pip install "$GITHUB_WORKSPACE"/dist/*.whl papermill nbconvert
          fresh/bin/jupyter nbconvert "$GITHUB_WORKSPACE/notebooks/tour.ipynb" --to notebook --output-dir . \
            --TagRemovePreprocessor.enabled=True --TagRemovePreprocessor.remove_cell_tags=agent
          fresh/bin/papermill tour.ipynb out.ipynb --cwd "$GITHUB_WORKSPACE/notebooks" -p island Dream
          test "$GITHUB_REF_TYPE" != tag || test "$(fresh/bin/scaup version | cut -d' ' -f2)" = "${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: dist/*.whl
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: wheel
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/*.whl --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
