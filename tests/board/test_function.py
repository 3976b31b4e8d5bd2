"""bench --function on a board."""

from pathlib import Path

import pytest

from tests.cli.test_functions import timing

SPIN = "void f(void) { for (volatile int i = 0; i < 1000; i++) {} }"


@pytest.mark.full
def test_a_function_is_flashed_and_timed(kemgen, board):
    options = ("--port", board.device, "--runs", 3, "--idf-component", "mbedtls")
    [row] = kemgen.rows(*timing(SPIN), *options)
    assert (row["source"], row["target"], row["clock_hz"]) == ("board", "esp32", 240_000_000)
    assert 5000 < row["min_cycles"] <= row["max_cycles"] < 30_000
    [project] = Path("cache/idf").iterdir()
    assert "PRIV_REQUIRES mbedtls)" in (project / "components/kemgen/CMakeLists.txt").read_text()
    assert "TASK_WDT_INIT=n" in (project / "sdkconfig.defaults").read_text()


def test_a_path_that_cmake_would_interpret_is_refused(kemgen, board):
    Path("a${b}").mkdir()
    refusal = kemgen.refuses(*timing(SPIN), "--port", board.device, "--include", "a${b}")
    assert "CMake cannot be given" in refusal
    assert board.flashed == []
