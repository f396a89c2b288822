"""The manual's examples run, its links lead somewhere, and its reference matches the program.

docs/development.md says how the words after a code fence choose what is done with the block.
"""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest

import reference
from harness import ROOT, call, write_notebook

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
SOURCES = ["[a-z]*/**/*.go", "python/**/*.py", "scripts/*.*", "notebooks/**/*.ipynb", "Makefile"]
FENCE = re.compile(r"^(`{3,})(.*?)\n(.*?)\n\1$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:|mailto:)([^)#]*)#?([^)]*)\)")

BY_REGION = "SELECT Region, sum(Amount) AS Sales FROM {} GROUP BY Region ORDER BY Sales DESC"
TOTALS = call("query_sql", sql="SELECT region, sum(amount) AS total FROM sales GROUP BY region ORDER BY total DESC")
# What the scripted model replies to each question of the manual. It shows that a page's steps fit together.
REPLIES = {
    "Which region sold most?": [
        call("query_sql", sql=BY_REGION.format("orders")),
        "{{q1[1].Region}} sold most, with {{q1[1].Sales:€,.0f}}.",
    ],
    "In the table sales, which region sold most? Did West sell more than North?": [
        call("query_sql", sql=BY_REGION.format("sales")),
        "South sold most, with €6,642. West (€4,800) sold more than North (€4,361).",
    ],
    "Which region sold most, and by how much?": [TOTALS, "North sold most, with 70. That is 45 more than South."],
    "How much did South sell?": [TOTALS, "South sold 500.", "South sold 500."],
    "Who leads, and how does South compare with West?": [
        TOTALS,
        "North sold most, with 1,500. South sold more than West.",
    ],
}


@dataclass
class Block:
    language: str
    words: list
    text: str

    @property
    def runs(self):
        return self.language == "sql" or (self.language == "sh" and bool({"run", "fails"} & set(self.words)))


def blocks(page):
    for _, info, text in FENCE.findall(page.read_text()):
        language, *words = info.split() or [""]
        yield Block(language, words, text)


def prose(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def assert_lines_in(excerpt, whole):
    """Each line of the excerpt must be found in the whole, in order, however either is spaced."""
    rest = " ".join(whole.split())
    for line in filter(None, (" ".join(line.split()) for line in excerpt.splitlines())):
        assert line in rest, f"{line!r} is not in:\n{whole}"
        rest = rest.partition(line)[2]


class Reader:
    """Follows a page as its reader would, with one kernel and a shell in the same folder."""

    def __init__(self, kernel, model, command):
        self.kernel, self.model, self.command = kernel, model, command
        self.cells, self.output, self.frozen = [], "", None

    def follow(self, block):
        if block.language == "sql":
            self.run_cell(block)
        elif block.runs:
            self.run_shell(block)
        elif "output" in block.words:
            assert_lines_in(block.text, self.output)

    def run_cell(self, block):
        if self.frozen and block.text.startswith("%%report"):
            assert_lines_in(block.text, self.frozen)
        asks = block.text.startswith("%agent")
        if asks:
            self.model.script(*next(replies for question, replies in REPLIES.items() if block.text.endswith(question)))
        run = self.kernel.run(block.text, check=False)
        assert (run.error is not None) == ("fails" in block.words), f"{block.text}\n{run.text}"
        self.output = run.text
        self.frozen = run.reply["payload"][0]["text"] if block.text == "%freeze" else None
        if not (asks or self.frozen or run.error):
            self.cells.append(nbformat.v4.new_code_cell(block.text, metadata={"tags": block.words}))

    def run_shell(self, block):
        notebook = re.search(r"[\w-]+\.ipynb", block.text)
        if notebook and not Path(notebook[0]).exists():
            write_notebook(notebook[0], *self.cells)
        done = self.command("bash", "-ec", block.text, code=int("fails" in block.words))
        self.output = done.stdout + done.stderr


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@each([page for page in PAGES if any(block.runs for block in blocks(page))])
def test_the_examples_of_a_page_run_in_order(page, start_kernel, model, command, scaup_bin, monkeypatch):
    shutil.copytree(ROOT / "notebooks", ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("tutorial.ipynb"))
    monkeypatch.setenv("PATH", str(scaup_bin.parent), prepend=os.pathsep)
    reader = Reader(start_kernel(), model, command)
    for block in blocks(page):
        reader.follow(block)


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in LINK.findall(prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_index_lists_every_page():
    listed = {path for path, _ in LINK.findall(prose(DOCS / "README.md"))}
    assert {page.name for page in DOCS.glob("*.md")} - listed == {"README.md"}


def test_the_pages_that_the_code_names_exist():
    sources = [path for pattern in SOURCES for path in ROOT.glob(pattern)]
    named = {page for path in sources for page in re.findall(r"\b(docs/[a-z-]+\.md)#?([a-z-]*)", path.read_text())}
    assert named
    for path, anchor in named:
        assert (ROOT / path).exists(), path
        assert not anchor or anchor in anchors(ROOT / path), f"{path}#{anchor}"


def test_examples_that_are_not_run_use_real_magics_and_flags(kernel):
    texts = [block.text for page in PAGES for block in blocks(page) if (block.language, block.words) == ("text", [])]
    lines = [line for text in texts if text.startswith("%") for line in text.splitlines() if line.startswith("%")]
    assert lines
    for line in lines:
        explained = kernel.run(f"%help {line.split()[0]}").text
        for flag in re.findall(r" (--[\w-]+)", line):
            assert f"  {flag} " in explained, line


def test_examples_of_the_configuration_are_valid(kernel, scaup_home):
    texts = [block.text for page in PAGES for block in blocks(page) if block.language == "toml"]
    configs = [text for text in texts if re.search(r"^\[(models|profiles)\.", text, re.MULTILINE)]
    assert configs
    for config in configs:
        (scaup_home / "config.toml").write_text(config)
        # This reads the file and contacts none of its servers.
        assert kernel.run("%profile", check=False).error is None, config


def test_the_reference_has_the_keys_that_the_code_declares():
    sources = [*(ROOT / "internal" / "profile").glob("*.go"), ROOT / "internal" / "llm" / "config.go"]
    declared = {key for source in sources for key in re.findall(r'toml:"(\w+)', source.read_text())}
    section = prose(DOCS / "reference.md").partition("\n## config.toml\n")[2].partition("\n## ")[0]
    keys = " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    assert set(re.findall(r"[a-z_]+", keys)) == declared


def test_the_reference_matches_the_program(kernel, scaup, scaup_home, model):
    page = DOCS / "reference.md"
    current = reference.rewrite(page.read_text(), kernel, scaup, scaup_home, model)
    if os.environ.get("UPDATE_REFERENCE"):
        page.write_text(current)
    assert page.read_text() == current, "docs/reference.md is out of date: run `make reference`"
