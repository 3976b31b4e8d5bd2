"""Bytes become the right text, however a file was saved."""

import random

import pytest

from kemgen.errors import InputError
from kemgen.files import decode_log, encode_text, read_json, read_source, read_text

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]
LOG = "".join(f"\x1b[0;32m$kemgen log {n:x} ok 1f40 *{7919 * n:08x}\x1b[0m\r\n" for n in range(300))
NOISE = {
    "like a byte-order mark": b"\xff\xfe\x00\x80",
    "of a wrong baud rate": bytes(random.Random(1).choices(b"\0\0\x80\xf8\xfe\xff", k=3000)),
    "of any bytes": random.Random(2).randbytes(3000),
}


@pytest.fixture
def saved(tmp_path):
    def save(raw):
        (tmp_path / "file").write_bytes(raw)
        return tmp_path / "file"

    return save


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("text", ["2", "µ\n", "a+AGE-b ~{xx~}\n", "# für\ncores = 1\n"])
def test_unicode_is_never_a_guess(saved, text, encoding):
    path = saved(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(path, 1000) == read_source(path) == text


@pytest.mark.parametrize("raw", [b"", b"\xef\xbb\xbf"])
def test_an_empty_file_is_empty_and_logs_nothing(saved, caplog, raw):
    assert (read_text(saved(raw), 1000), caplog.text) == ("", "")


def test_text_that_would_lose_bytes_is_refused(saved):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_text(saved(b"a\x81 a\x8d \x01\x02"), 1000)


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis", "utf-8"])
def test_a_c_source_keeps_its_bytes(saved, encoding):
    raw = 'const char name[] = "ключ";\n'.encode(encoding)
    assert encode_text(read_source(saved(raw))) == raw


def test_json_that_is_not_text_names_the_byte(saved):
    with pytest.raises(InputError, match="byte 2 is not text"):
        read_json(saved(b'["\xff"]'), 1000)


@pytest.mark.parametrize("noise", NOISE)
def test_a_log_reads_after_noise(noise):
    assert decode_log(NOISE[noise] + LOG.encode()).endswith(LOG)
    through_powershell = (NOISE[noise].decode("cp437") + LOG).encode("utf-16")
    assert decode_log(through_powershell).endswith(LOG)


def test_a_log_may_leave_ascii_only_in_its_first_lines():
    log = "a\N{NO-BREAK SPACE}b\n" + "plain\n" * 100
    assert decode_log(log.encode()) == log
