"""Writes the generated parts of docs/reference.md from what the built program says of itself."""

import html
import os
import re

from harness import needs

REGION = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
# Help is plain text. These are its words that Markdown would misread, or that a user types.
CODE = re.compile(
    r"""
    `{3}\w+ | \\?\{\{(?:.*?\}\})? | [A-Z]+\ <<\ [A-Z]+
    | (?<![\w-]) --[\w-]+ (?:\ [A-Z]{2,}\b)?
    | [^\s(]* [%$_*<\\] (?:\S*[^\s.,;:)])?
    """,
    re.VERBOSE,
)
# A large model is offered every tool that the profile and the session make possible.
EVERY_TOOL = """
[models.scripted]
base_url = "{url}"
model = "scripted"
size = "large"
max_context_tokens = 200000

[profiles.default]
models = ["scripted"]
subagents = {{ helper = "helper" }}
sandbox = {{ enabled = true, engine = "bubblewrap" }}

[profiles.helper]
"""


def rewrite(page, kernel, scaup, home, model):
    """Return the page with each region between its marks written anew."""
    parts = {
        "magics": magics(kernel),
        "settings": settings(kernel),
        "commands": commands(scaup),
        "tools": tools(kernel, home, model),
    }
    page = REGION.sub(lambda region: f"{region[1]}\n{parts.pop(region[2])}\n\n{region[3]}", page)
    assert not parts, f"the page has no region for {list(parts)}"
    return page


def magics(kernel):
    listed = listing(kernel, "%help")
    index = [(f"[`{magic}`](#{magic.lstrip('%')})", markdown(summary)) for magic, summary in listed]
    sections = [table(["Magic", "What it does"], index)]
    forms = {}
    for magic, _ in listed:
        forms.setdefault(magic.lstrip("%"), magic)
    for name, magic in forms.items():
        sections.append(f"### {magic}")
        for paragraph in kernel.run(f"%help {name}").text.rstrip().split("\n\n"):
            usage, _, summary = paragraph.partition("\n")
            if paragraph.startswith("  --"):
                sections.append(options("Flag", paragraph))
            elif (summary, name) in [(text, magic.lstrip("%")) for magic, text in listed]:
                sections += [f"```text usage\n{usage}\n```", markdown(summary)]
            else:
                sections.append(markdown(paragraph.replace("\n", " ")))
    return "\n\n".join(sections)


def settings(kernel):
    rows = [(code(key), value and code(value), markdown(meaning)) for key, value, meaning in listing(kernel, "%config")]
    return table(["Key", "Default", "Meaning"], rows)


def commands(scaup):
    def paragraphs(*command):
        unwrapped = {**os.environ, "COLUMNS": "1000"}
        return scaup(*command, "--help", env=unwrapped).stdout.strip().split("\n\n")

    (listed,) = [columns(text.removeprefix("Commands:\n")) for text in paragraphs() if text.startswith("Commands:")]
    index = [(f"[`scaup {name}`](#scaup-{name})", markdown(summary)) for name, summary in listed]
    sections = [table(["Command", "What it does"], index)]
    for name, _ in listed:
        usage, *rest = paragraphs(name)
        sections += [f"### scaup {name}", f"```text usage\n{usage.removeprefix('Usage: ')}\n```"]
        sections += [markdown(text) for text in rest if not text.startswith((" ", "Arguments:", "Flags:"))]
        lines = [line for line in "\n".join(rest).splitlines() if line.startswith(" ") and "--help" not in line]
        if described := [line for line in lines if "  " in line.strip()]:
            sections.append(options("Argument", "\n".join(described)))
    return "\n\n".join(sections)


def tools(kernel, home, model):
    needs("bwrap")
    (home / "config.toml").write_text(EVERY_TOOL.format(url=model.url))
    kernel.run("%connect other sqlite://")
    model.script("Hello.")
    kernel.run("%agent Say hello.")
    schemas = {tool["function"]["name"]: tool["function"]["parameters"] for tool in model.requests[0]["tools"]}
    rows = []
    for name, _source, verdict, _offered, description in listing(kernel, "%tools"):
        required = schemas[name].get("required", [])
        optional = [f"{argument}?" for argument in schemas[name].get("properties", {}) if argument not in required]
        rows.append((code(name), ", ".join(map(code, required + optional)), verdict, markdown(description)))
    return table(["Tool", "Arguments", "Default", "What the model is told"], rows)


def listing(kernel, magic):
    """The rows of the table that a magic shows, without its header."""
    body = kernel.run(magic).data("text/html")[-1].partition("<tbody>")[2]
    rows = [re.findall(r"<td[^>]*>(.*?)</td>", row) for row in re.findall(r"<tr>(.*?)</tr>", body)]
    return [[html.unescape(cell) for cell in row] for row in rows]


def columns(text):
    return [re.split(r" {2,}", line.strip(), maxsplit=1) for line in text.splitlines()]


def options(heading, text):
    return table([heading, "Meaning"], [(code(option), markdown(meaning)) for option, meaning in columns(text)])


def table(header, rows):
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in [header, *rows]]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def code(text):
    return f"` {text} `" if "`" in text else f"`{text}`"


def markdown(text):
    return CODE.sub(lambda word: code(word[0]), text).replace("` `-", " -").replace("` `%", " %")
