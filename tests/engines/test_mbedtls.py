"""engines.c on the host, against the real libraries of ESP-IDF 5 and 6."""

import hashlib
import os
import subprocess
from functools import cache
from pathlib import Path
from random import Random

import pytest

from kemgen.targets.toolchain import stand_ins
from tests.engines.mbedtls import LEGACY, PSA, SOFTWARE, SPIES, counted_calls
from tests.engines.support import WARNINGS, key_stream, with_kernels
from tests.targets.tools import HOST, toolchain

ROUNDS = 300


def expected(data, rounds):
    """What calls.c computes."""
    for n in range(rounds):
        message, key = data[: n % 300], data[n % 300 :][:32]
        yield hashlib.sha256(message).digest() + hashlib.sha512(message).digest()
        yield key_stream(16 + 16 * (n % 12), key, n % 256, 7, 0x01020300 + n).ljust(192, b"\0")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mbedtls")

    @cache
    def build(library, defines):
        flags = (*WARNINGS, *library.flags, f"-idirafter{stand_ins.FOLDER}/include")
        sources = (Path(__file__).with_name("calls.c"), SPIES)
        return toolchain(HOST).build(with_kernels(folder, *sources, defines=defines, flags=flags))

    return build


@pytest.fixture
def calls(built, tmp_path):
    def run(library, defines=("KEMGEN_MBEDTLS",), threads=1, rounds=ROUNDS, **environment):
        """How often each function was called, once every output has proved right."""
        inputs = [Random(thread).randbytes(400) for thread in range(threads)]
        printed = subprocess.check_output(
            [built(library, defines), str(threads), str(rounds)],
            input=b"".join(inputs),
            env={**os.environ, "SPY_REPORT": tmp_path / "report", **environment},
        ).split()
        outputs = [bytes.fromhex(text.decode()) for text in printed[::2]]
        assert outputs == [b"".join(expected(data, rounds)) for data in inputs]
        return counted_calls(tmp_path / "report") | {"stack": max(map(int, printed[1::2]))}

    return run


def in_software(counts):
    return [counts[name] for name in SOFTWARE]


def assert_keys_destroyed(library, counts):
    if library is LEGACY:
        assert counts["mbedtls_aes_free"] == counts["mbedtls_aes_setkey_enc"]
    else:
        set_up = counts["psa_cipher_encrypt_setup"]
        assert counts["psa_destroy_key"] == counts["psa_cipher_abort"] == set_up


@pytest.mark.parametrize("library", [LEGACY, PSA], ids=str)
def test_the_library_does_all_the_work(calls, library):
    counts = calls(library)
    assert in_software(counts) == [0, 0, 0]
    assert min(counts[name] for name in (library.sha256, library.sha512, library.aes)) >= ROUNDS
    assert_keys_destroyed(library, counts)


@pytest.mark.parametrize(
    ("library", "function", "software"),
    [
        (LEGACY, "mbedtls_sha256", [1, 0, 0]),
        (LEGACY, "mbedtls_sha512", [0, 1, 0]),
        (LEGACY, "mbedtls_aes_setkey_enc", [0, 0, 1]),
        (LEGACY, "mbedtls_aes_crypt_ctr", [0, 0, 1]),
        (PSA, "psa_hash_compute", [1, 1, 0]),
        (PSA, "psa_import_key", [0, 0, 1]),
        (PSA, "psa_cipher_encrypt_setup", [0, 0, 1]),
        (PSA, "psa_cipher_set_iv", [0, 0, 1]),
        (PSA, "psa_cipher_update", [0, 0, 1]),
    ],
    ids=str,
)
def test_software_stands_in_for_a_call_that_fails(calls, library, function, software):
    counts = calls(library, rounds=20, SPY_FAIL=function)
    assert counts[function] >= 20
    assert in_software(counts) == [20 * times for times in software]
    assert_keys_destroyed(library, counts)


def test_software_stands_in_until_psa_is_initialised(calls):
    counts = calls(PSA, SPY_UNINITIALISED="1")
    assert counts["kemgen_aes256_ctr"] == counts["psa_import_key"] == ROUNDS
    assert counts["psa_destroy_key"] == 0


@pytest.mark.parametrize("library", [pytest.param(LEGACY, marks=pytest.mark.full), PSA], ids=str)
def test_two_threads_at_once(calls, library):
    """This build of PSA has no locks, so a thread that finds the other in it uses software."""
    counts = calls(library, threads=2, rounds=4000)
    assert counts[library.aes] + counts["kemgen_aes256_ctr"] == 8000
    assert counts[library.aes] >= (8000 if library is LEGACY else 1)
    assert in_software(counts)[:2] == [0, 0]
    assert_keys_destroyed(library, counts)


@pytest.mark.parametrize("library", [LEGACY, pytest.param(PSA, marks=pytest.mark.full)], ids=str)
@pytest.mark.parametrize(
    ("defines", "software"),
    [
        ("", [1, 1, 1]),
        ("ESP_PLATFORM KEMGEN_MBEDTLS", [1, 1, 1]),
        ("ESP_PLATFORM CONFIG_MBEDTLS_HARDWARE_AES", [1, 1, 0]),
        ("ESP_PLATFORM CONFIG_MBEDTLS_HARDWARE_SHA", [0, 1, 1]),
        ("ESP_PLATFORM CONFIG_MBEDTLS_HARDWARE_SHA SOC_SHA_SUPPORT_SHA512", [0, 0, 1]),
    ],
    ids=str,
)
def test_the_library_is_used_only_where_it_is_asked_for(calls, library, defines, software):
    cores = "CONFIG_FREERTOS_NUMBER_OF_CORES=2"
    counts = calls(library, (*defines.split(), cores), rounds=20)
    assert in_software(counts) == [20 * times for times in software]
