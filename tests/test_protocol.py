"""jupyter_kernel_test's checks of the messaging protocol, with every sample that applies."""

import jupyter_kernel_test
import pytest


class PrivateKernel:
    """Starts the kernel for each test, inside the private environment, where the suite would once for all."""

    kernel_name = "scaup"

    @classmethod
    def setUpClass(cls):
        pass

    @classmethod
    def tearDownClass(cls):
        pass

    @pytest.fixture(autouse=True)
    def _kernel(self, private_environment):
        super().setUpClass()
        yield
        super().tearDownClass()


class TestMessages(PrivateKernel, jupyter_kernel_test.KernelTests):
    language_name = "sql"
    file_extension = ".sql"

    code_hello_world = "%%sh\necho 'hello, world'"
    code_stderr = "%%sh\necho oops >&2"
    code_generate_error = "SELECT * FROM no_such_table"
    code_inspect_sample = "%help"
    code_history_pattern = "SELECT 6 * 7*"
    supported_history_operations = ("tail", "range", "search")
    # A statement that runs for over a second shows a progress bar, and clears it.
    code_clear_output = "SELECT sleep_ms(2000)"

    completion_samples = ({"text": "%hel", "matches": ["%help"]}, {"text": "SELECT 1 FROM duckdb_keyw"})
    complete_code_samples = ("SELECT 1;", "%help", "SELECT 'a;b'; -- done")
    incomplete_code_samples = ("SELECT (1,", "SELECT 'open", "SELECT 1 /* open")
    code_execute_result = ({"code": "SELECT 6 * 7", "mime": "text/html"}, {"code": "FROM range(3)"})
    code_display_data = ({"code": "SELECT 1; SELECT 2", "mime": "text/html"},)

    # Help is an ordinary output, so that it is saved. There is no pager.
    test_pager = None


class TestWelcome(PrivateKernel, jupyter_kernel_test.IopubWelcomeTests):
    support_iopub_welcome = True
