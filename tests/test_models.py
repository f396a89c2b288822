"""`scaup llm`, `scaup eval`, llm() and doctor's report on models, through the real provider."""

import json
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from harness import ROOT, call

QUESTIONS = ROOT / "agent" / "eval" / "testdata"


def test_llm_reads_stdin_and_removes_thinking(scaup, model, monkeypatch):
    monkeypatch.setenv("LLM_SYSTEM", "Be brief.")
    model.script("<think>\nhmm\n</think>\n\nGrün")
    assert scaup("llm", "Translate:", input="\ufeffgreen\r\n").stdout == "Grün\n"
    assert model.requests[0]["messages"] == [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Translate:\n\ngreen"},
    ]


@pytest.mark.parametrize("tail", ["/chat/completions", "", "/"])
def test_llm_endpoint_wins_over_the_profile(scaup, model, scaup_home, monkeypatch, tail):
    (scaup_home / "config.toml").write_text("not even TOML")
    monkeypatch.setenv("LLM_ENDPOINT", model.url + tail)
    monkeypatch.setenv("LLM_MODEL", "other")
    model.script("yes")
    assert scaup("llm", input="Well?").stdout == "yes\n"
    assert model.requests[0]["model"] == "other"


@pytest.mark.parametrize(
    ("arguments", "prompt", "message"),
    [([], " \n", "the prompt is empty"), ([], "Hi", "400 Bad Request"), (["--model", "gpt"], "Hi", "does not allow")],
)
def test_llm_fails_with_nothing_on_stdout(scaup, arguments, prompt, message):
    done = scaup("llm", *arguments, input=prompt, code=1)
    assert done.stdout == ""
    assert message in done.stderr


def test_llm_in_sql(kernel, model):
    model.script(*[lambda request: request["messages"][-1]["content"].upper()] * 2)
    shown = kernel.run("SELECT string_agg(llm(x), '+' ORDER BY x) FROM (VALUES ('a'), ('b'), ('a')) t(x)").text
    assert "A+A+B" in shown
    assert "llm() got 2 answers from scripted." in shown


def test_eval_prints_scores_and_logs_outcomes(scaup, model, tmp_path):
    total = "SELECT sum(amount) FROM sales"
    model.script(call("query_sql", sql=total), "It is 60.5.", "SELECT 1")
    shown = scaup("eval", QUESTIONS, "--sample", "1", "--out", "log.jsonl").stdout
    assert "1/1 (100.0%)   0/1 (0.0%)" in shown
    outcomes = [json.loads(line) for line in (tmp_path / "log.jsonl").read_text().splitlines()]
    assert [(o["method"], o["correct"], o["sql"]) for o in outcomes] == [
        ("agent", True, total),
        ("baseline", False, "SELECT 1"),
    ]
    assert scaup("eval", QUESTIONS, "--sample", "1", "--out", "log.jsonl", "--resume").stdout == shown
    assert (len(model.requests), len((tmp_path / "log.jsonl").read_text().splitlines())) == (3, 2)


def test_doctor_reports_models(scaup, model, scaup_home, monkeypatch):
    assert "scripted through openai, on this machine" in scaup("doctor").stdout
    monkeypatch.delenv("SCAUP_BASE_URL")
    monkeypatch.delenv("SCAUP_MODEL")
    assert "ollama pull" in scaup("doctor").stdout
    config = scaup_home / "config.toml"
    config.write_text(f'[models.m]\nbase_url = "{model.url}"\nmodel = "x"\napi_key_env = "SCAUP_UNSET"\n')
    assert "SCAUP_UNSET, which is not set" in scaup("doctor", code=1).stdout
    config.write_text("profil = 'x'")
    assert "line 1: unknown key profil. Did you mean profile?" in scaup("doctor", code=1).stdout
    assert model.requests == []


def read_the_result(request: dict[str, Any]) -> str:
    return f"It has {request['messages'][-1]['content'].split()[-1]} rows."


COUNT = call("query_sql", sql="SELECT count(*) FROM probe")


@pytest.mark.parametrize(
    ("replies", "setting", "code", "verdict"),
    [
        ([COUNT, read_the_result], "", 0, "called a tool and answered from its result"),
        (['<tool_call>{"name": "query_sql", "arguments": {}}</tool_call>', read_the_result], "", 0, "called a tool"),
        (["About a hundred."], "", 1, "without calling the tool"),
        ([COUNT, "I cannot see it."], "", 1, "its answer lacks the result"),
        ([COUNT] * 4, "", 1, "never answered"),
        ([COUNT], "max_context_tokens = 2048", 1, "2,048 tokens, which is too small"),
        ([], "", 1, "400 Bad Request"),
    ],
)
def test_doctor_plays_a_tool_loop(scaup, model, scaup_home, replies, setting, code, verdict):
    (scaup_home / "config.toml").write_text(f'[models.m]\nbase_url = "{model.url}"\nmodel = "x"\n{setting}\n')
    model.script(*replies)
    assert verdict in scaup("doctor", "--ask", code=code).stdout


def test_one_line_names_a_vendors_model(scaup, model, tmp_path, monkeypatch):
    """Azure is the vendor whose address is a variable, so this reaches only the test's own server."""
    monkeypatch.delenv("SCAUP_BASE_URL")
    monkeypatch.delenv("SCAUP_MODEL")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", model.url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "key-of-the-test")
    assert "%model azure/DEPLOYMENT, since AZURE_OPENAI_API_KEY is set" in scaup("doctor", "--ask", code=1).stdout
    assert model.requests == []
    model.script("Hello there.", "Hello again.")
    cells = [new_code_cell("%model azure/prod"), new_code_cell("%agent Hello")]
    nbformat.write(new_notebook(cells=cells), tmp_path / "in.ipynb")
    scaup("run", "in.ipynb", "out.ipynb")
    assert "Hello there." in (tmp_path / "out.ipynb").read_text()
    monkeypatch.setenv("SCAUP_MODEL", "azure/other")
    assert scaup("llm", input="Hi").stdout == "Hello again.\n"
    assert [request["model"] for request in model.requests] == ["prod", "other"]


def test_a_proposed_cell_is_offered_and_not_run(kernel, model):
    kernel.run("CREATE TABLE t AS SELECT 1 AS n")
    model.script(call("propose_cell", code="```sql\nDELETE FROM t\n```"), "Run the cell below.")
    run = kernel.run("%agent Empty the table")
    assert run.reply["payload"] == [{"source": "set_next_input", "text": "DELETE FROM t", "replace": False}]
    assert "DELETE FROM t" in run.text
    assert "kept" in kernel.run("SELECT 'ke' || 'pt' FROM t").text


@pytest.mark.parametrize("form", ["%%python\n{}", "```python\n{}\n```", "```python\n%%python\n{}\n```"])
def test_a_python_cell_is_offered_and_no_python_starts(kernel, model, form):
    code = "open('ran', 'w')"
    model.script(call("propose_cell", code=form.format(code)), "Run the cell below.")
    (payload,) = kernel.run("%agent Fit a regression").reply["payload"]
    assert payload["text"] == f"%%python\n{code}"
    assert not Path("ran").exists()
    assert not [child for child in psutil.Process(kernel.process.pid).children() if "python" in child.name()]


@pytest.mark.parametrize(("answers", "heard"), [(["2"], "The user answers: net"), (None, "state that assumption")])
def test_the_agent_asks_whoever_is_at_the_keyboard(kernel, model, answers, heard):
    model.script(call("ask_user", question="Gross or net?", choices=["gross", "net"]), "Net, then.")
    run = kernel.run("%agent What is the revenue?", answers=answers)
    assert ["2. net" in prompt for prompt in run.prompts] == [True] * len(answers or [])
    assert heard in model.requests[-1]["messages"][-1]["content"]


class StrictClaude(BaseHTTPRequestHandler):
    """Binds each signature to all that went before it, and calls a tool three times for each question."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        messages = request["messages"]

        def signature(count: int) -> str:
            return sha256(json.dumps([request["system"], request["tools"], messages[:count]]).encode()).hexdigest()

        sent = [(i, b["signature"]) for i, m in enumerate(messages) for b in m["content"] if b["type"] == "thinking"]
        whole = sent == [(i, signature(i)) for i in range(1, len(messages), 2)]
        kind = "answer" if len(messages) % 8 == 7 else "call"
        stream = (ROOT / f"internal/llm/providers/testdata/streams/messages-{kind}.sse").read_text()
        stream = stream.replace("@SIGNATURE@", signature(len(messages))).replace("@N@", str(len(messages)))
        self.send_response(200 if whole and request["max_tokens"] > 16_000 else 400)
        self.end_headers()
        self.wfile.write(stream.replace(" 6.", " so.").encode())

    def log_message(self, *_: Any) -> None:
        pass


def test_claudes_thinking_outlasts_changes_to_tables_and_memory(kernel, scaup_home):
    with ThreadingHTTPServer(("127.0.0.1", 0), StrictClaude) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        (scaup_home / "config.toml").write_text(
            f'[models.m]\nprovider = "anthropic"\nmodel = "claude-opus-5-5"\ntemperature = 0\n'
            f'base_url = "http://127.0.0.1:{server.server_port}"\n[profiles.default]\nmodels = ["m"]\n'
        )
        for change in ("SELECT 1", "CREATE TABLE t AS SELECT 1 AS n", "%memory add Amounts are net.", "DROP TABLE t"):
            kernel.run(change)
            assert "It is so." in kernel.run("%agent How is it?").text
        server.shutdown()


def test_a_report_may_use_a_distribution(kernel):
    report = "%%report\n```sql test\nSELECT 2 * normal_sf(1.96) AS p\n```\n```text\nThe p-value is {{test.p:.3f}}.\n```"
    assert "The p-value is 0.050." in kernel.run(report).text
