"""The agent through a real Jupyter client and the OpenAI wire format. The model is scripted."""

import threading

from harness import ENDLESS, TIMEOUT, call, plain_text, read_notebook, wait_until, write_notebook

ANSWER = "application/vnd.scaup.answer+json"
SALES = "CREATE TABLE sales AS FROM (VALUES ('North', 30), ('North', 40), ('South', 25)) t(region, amount)"
TOTALS = "SELECT region, sum(amount) AS total FROM sales GROUP BY 1 ORDER BY 2 DESC"
SAVE = call("save_query", sql=TOTALS, name="totals")


def test_steps_and_answer_share_one_output(kernel, model):
    kernel.run(SALES)
    model.script(call("query_sql", sql="SELECT nope FROM sales"), call("query_sql", sql=TOTALS), "North sold 70.")
    run = kernel.run("%agent Which region sold most?")
    assert [output["output_type"] for output in run.outputs] == ["display_data"]
    (answer,) = run.data(ANSWER)
    assert [query["sql"] for query in answer["queries"]] == [TOTALS]
    assert [(number["text"], number["traced"]) for number in answer["numbers"]] == [("70", True)]


def test_approval_is_asked_on_stdin(kernel, model):
    kernel.run(SALES)
    model.script(SAVE, SAVE, "Saved.")
    run = kernel.run("%agent Keep the totals", answers=["not yet", "y"])
    assert TOTALS in run.prompts[0]
    assert "not yet" in model.requests[1]["messages"][-1]["content"]
    assert "70" in kernel.run("FROM totals").text


def test_papermill_needs_allow(command, model, tmp_path):
    write_notebook(tmp_path / "in.ipynb", SALES, "%agent --allow save_query Keep the totals", "%agent Again")
    model.script(SAVE, "Saved.", SAVE)
    command("papermill", "in.ipynb", "out.ipynb", code=1)
    allowed, asked = [cell for cell in read_notebook(tmp_path / "out.ipynb").cells if "%agent" in cell.source]
    assert "Saved." in plain_text(allowed.outputs)
    assert "--allow save_query" in plain_text(asked.outputs)


def test_interrupt_cancels_a_request_and_a_query(kernel, model):
    kernel.run(SALES)
    released = threading.Event()
    model.script(lambda _: released.wait(TIMEOUT) and "Too late.", call("query_sql", sql=ENDLESS))
    for requests in (1, 2):
        request = kernel.start("%agent Take your time")
        wait_until(lambda requests=requests: len(model.requests) == requests)
        kernel.manager.interrupt_kernel()
        assert kernel.finish(request).error == "Interrupted."
    released.set()
    model.script(call("query_sql", sql=TOTALS), "North sold 70.")
    assert "North sold 70" in kernel.run("%agent Which region sold most?").text
