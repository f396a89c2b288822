"""How JupyterLab colours the cells of a scaup notebook. Screenshots are left in each test's folder."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from harness import ROOT, write_notebook

# Gives each run of coloured text in a cell, with the name of its colour in the theme.
COLOURED = """editor => {
    const probe = editor.closest('.jp-Cell').appendChild(document.createElement('i'));
    const colourOf = kind => {
        probe.style.color = `var(--jp-mirror-editor-${kind}-color)`;
        return getComputedStyle(probe).color;
    };
    const kinds = ['meta', 'keyword', 'string', 'variable-2', 'comment', 'attribute', 'header'];
    const found = Object.fromEntries(kinds.map(kind => [kind, []]));
    for (const span of editor.querySelectorAll('span:not(:has(span))')) {
        const { color, fontWeight } = getComputedStyle(span);
        // The dark theme has one colour for headings and variables.
        const fits = kind => colourOf(kind) === color && ['keyword', 'header'].includes(kind) === fontWeight > 400;
        found[kinds.find(fits)]?.push(span.textContent.trim());
    }
    probe.remove();
    return found;
}"""
REPORT = """%%report
# Bob's sales
It's {{top.region}}, and don't select it.

```sql top
SELECT 'open FROM sales
```
That's all."""
# Each cell, with all of its text in some of the colours.
CELLS = {
    "%load O'Neil.csv --table 2\nFROM t QUALIFY n > $least -- it's\n%chart bar t": {
        "meta": ["%load", "%chart"],
        "attribute": ["--table"],
        "keyword": ["FROM", "QUALIFY"],
        "variable-2": ["$least"],
        "comment": ["-- it's"],
        "string": [],
    },
    "pivot t on year using sum(t.order) /* a /* b */ c */ limit $$it's $x$$": {
        "keyword": ["pivot", "on", "using", "limit"],
        "comment": ["/* a /* b */ c */"],
        "string": ["$$it's $x$$"],
        "variable-2": [],
    },
    "%agent --new What's the total from {{region}}?\nDon't select -- or join -- twice": {
        "meta": ["%agent"],
        "variable-2": ["{{region}}"],
        "keyword": [],
        "comment": [],
        "string": [],
    },
    REPORT: {
        "header": ["# Bob's sales"],
        "variable-2": ["{{top.region}}"],
        "keyword": ["SELECT"],
        "string": ["'open FROM sales"],
    },
    "%%python\ndef f(select):  # it's\n    return 'a'": {
        "meta": ["%%python"],
        "keyword": ["def", "return"],
        "comment": ["# it's"],
        "string": ["'a'"],
    },
    "%%sh\nif true; then echo 'a'; fi # it's": {"keyword": ["if", "then", "fi"], "comment": ["# it's"]},
}


def expect_colours(lab, index, wanted):
    editor = lab.page.locator(".jp-CodeCell .cm-content").nth(index)
    first = next(texts[0] for texts in wanted.values() if texts)
    expect(editor.locator("span").get_by_text(first, exact=True).first).to_be_visible()
    found = editor.evaluate(COLOURED)
    assert {kind: found[kind] for kind in wanted} == wanted


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_each_cell_is_coloured_in_its_own_language(lab, theme):
    lab.open(write_notebook("n.ipynb", *CELLS, ""), theme)
    # Last to first, since the languages of the last cells are fetched after JupyterLab's own SQL.
    for index, wanted in reversed(list(enumerate(CELLS.values()))):
        expect_colours(lab, index, wanted)
    lab.page.screenshot(path="editor.png")

    # The language follows what is typed, and with it the mark of a comment.
    editor, keyboard = lab.page.locator(".jp-CodeCell .cm-content").last, lab.page.keyboard
    editor.click()
    keyboard.type("%%python\nimport os")
    expect_colours(lab, len(CELLS), {"keyword": ["import"]})
    keyboard.press("Control+/")
    expect(editor).to_contain_text("# import os")
    keyboard.press("Control+a")
    keyboard.type("summarize t")
    expect_colours(lab, len(CELLS), {"keyword": ["summarize"]})
    keyboard.press("Control+/")
    expect(editor).to_have_text("-- summarize t")


def test_the_editor_knows_every_reserved_word(kernel):
    kernel.run("COPY (SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category = 'reserved') TO 'words.csv'")
    reserved = set(Path("words.csv").read_text().split()[1:])
    known = (ROOT / "install/grid/src/keywords.ts").read_text().split("`")[1].split()
    assert "qualify" in reserved
    assert reserved <= set(known)
