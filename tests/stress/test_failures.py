"""A database, a kernel or the disk fails in mid-work, and nothing that was stored is lost."""

import resource
from pathlib import Path

import psutil
import pytest

from databases import PASSWORD, MariaDB, PostgreSQL
from harness import wait_until, write_notebook

KEEP = "%session open work\nkept << SELECT 1234 AS n"
NOISE = "SELECT range AS n, md5(range::VARCHAR) AS text FROM range(500_000)"


def assert_kept(kernel):
    assert "<1234>" in kernel.run("SELECT concat('<', sum(n), '>') FROM kept").text


@pytest.fixture(params=[PostgreSQL, MariaDB])
def server(request):
    started = request.param()
    yield started
    started.stop()


def start_pull(start_kernel, server):
    kernel = start_kernel(env={"SCAUP_SHOP_PASSWORD": PASSWORD})
    kernel.run(f"{KEEP}\n%connect shop {server.url}")
    process = psutil.Process(kernel.process.pid)
    before = sum(process.cpu_times()[:2])
    request = kernel.start(f"%%sql --on shop --save kept\nSELECT id FROM {server.numbers(10**9)}")
    # Rows are arriving once the kernel has worked for a while.
    wait_until(lambda: sum(process.cpu_times()[:2]) > before + 0.5)
    return kernel, request


def test_the_database_dies_in_mid_pull(start_kernel, server):
    kernel, request = start_pull(start_kernel, server)
    server.crash()
    assert "was lost" in kernel.finish(request).error
    assert_kept(kernel)


def test_the_kernel_dies_in_mid_pull(start_kernel, server):
    kernel, _ = start_pull(start_kernel, server)
    kernel.process.kill()
    kernel.process.wait()
    wait_until(lambda: not server.running())
    again = start_kernel()
    again.run("%session open work")
    assert_kept(again)


def fill_disk(pid=0):
    """From here on, no file of the process grows past a few kilobytes."""
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))


@pytest.mark.parametrize(
    "cell",
    [
        f"kept << {NOISE}",
        "%load noise.csv as kept --replace",
        "%export noise out.csv",
        "%export noise out.xlsx --sheet more",
        "%chart histogram noise --x n --save out.png",
        "%session export out.scaup",
    ],
)
def test_the_disk_is_full(start_kernel, cell):
    kernel = start_kernel()
    kernel.run(f"{KEEP}\n%export kept out.csv\n%export kept out.xlsx\n%chart bar kept --x n --y n --save out.png")
    kernel.run(f"%session export out.scaup\nnoise << {NOISE};\n%export noise noise.csv")
    before = {path: path.read_bytes() for path in Path().glob("out.*")}
    fill_disk(kernel.process.pid)
    assert "too large" in kernel.fail(cell)
    assert {path: path.read_bytes() for path in Path().glob("out.*")} == before
    kernel.process.kill()
    kernel.process.wait()
    again = start_kernel()
    again.run("%session open work")
    assert_kept(again)


@pytest.mark.parametrize("target", ["page.html", "report.ipynb"])
def test_the_disk_is_full_when_a_run_is_written(scaup, target):
    write_notebook("report.ipynb", "t << FROM range(100)", "%chart histogram t --x range")
    scaup("run", "report.ipynb", target)
    before = Path(target).read_bytes()
    assert "too large" in scaup("run", "report.ipynb", target, code=1, preexec_fn=fill_disk).stderr
    assert Path(target).read_bytes() == before
