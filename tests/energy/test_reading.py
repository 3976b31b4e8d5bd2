"""Every way to write one recording gives the same figures, or else a message."""

import re

import pytest

from tests.energy.traces import (
    DEFAULT,
    SEPARATE,
    assert_three_runs,
    export,
    measure,
    refusal,
    samples,
)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr("kemgen.energy.reader.BLOCK_CHARACTERS", 4099)


def resaved(cells, delimiter=";"):
    lines = [DEFAULT.split(","), *(cells(*row) for row in samples())]
    return "".join(delimiter.join(line) + "\r\n" for line in lines)


def comma(number):
    return f"{float(number):.10g}".replace(".", ",")


def grouped(number, marks):
    return f"{float(number):,.3f}".translate(str.maketrans(",.", marks))


def with_line(number, line):
    lines = export().splitlines()
    return "\n".join([*lines[: number - 1], line, *lines[number:], ""])


@pytest.mark.parametrize("pin", [0, 3, 7])
@pytest.mark.parametrize("time", ["Timestamp(ms),", ""])
@pytest.mark.parametrize("pins", ["D0-D7", SEPARATE, f"D0-D7,{SEPARATE}"])
def test_each_layout_of_the_exporter(kemgen, time, pins, pin):
    text = export(samples(pin=pin, start=12_345_678), f"{time}Current(uA),{pins}")
    row = measure(kemgen, text, "--pin", f"D{pin}", "--no-plot")
    assert_three_runs(row)
    assert ["are assumed" in note for note in row["notes"]] == ([] if time else [True])


GERMAN = resaved(lambda t, c, p: (comma(t), comma(c), str(int(p))))
RESAVED = {
    "semicolons, decimal commas and no leading zeros": GERMAN,
    "a byte-order mark": GERMAN.encode("utf-8-sig"),
    "UTF-16 and tabs": GERMAN.replace(";", "\t").encode("utf-16"),
    "a code page": GERMAN.replace("uA", "µA").encode("cp1252"),
    "UTF-32": GERMAN.encode("utf-32"),
    "a Greek mu": GERMAN.replace("uA", "\u03bcA"),
    "a title in Cyrillic": ("Плата 2\n" + GERMAN.replace("uA", "µA")).encode("cp1251"),
    "a title with an open quote": '5" board;"rev B\n' + GERMAN,
    "a title and empty rows": "sep=;\nBench 2;;\n;;\n" + GERMAN.replace("\n3;", "\n;;\n\n3;"),
    "rows of white space": export().replace("\n3,", '\n \t\n\t,\t,\t\n"","",""\n3,'),
    "padded cells": export().replace(".000,", ".000\xa0,\t"),
    "empty columns": "".join(f";{line};;\n" for line in GERMAN.splitlines()),
    "quoted decimal commas": resaved(lambda t, c, p: (f'"{comma(t)}"', f'"{comma(c)}"', p), ","),
    "points in thousands": resaved(lambda t, c, p: (comma(t), grouped(c, ".,"), p)),
    "spaces in thousands": resaved(lambda t, c, p: (comma(t), grouped(c, "\u202f,"), p)),
    "commas in thousands": resaved(lambda t, c, p: (t, f'"{grouped(c, ",.")}"', p), ","),
    "pins as decimals": resaved(lambda t, c, p: (t, c, f"{int(p)}.0")),
    "pins with an exponent": resaved(lambda t, c, p: (t, c, f"{int(p):.2E}")),
    "pins as text": resaved(lambda t, c, p: (t, c, f'"=""{p}"""')),
    "other units and order": "D0-D7,Current (mA),Time (s)\n"
    + "".join(f"{p},{float(c) / 1e3},{float(t) / 1e3}\n" for t, c, p in samples()),
    "no last line end": export().rstrip(),
    "old Mac line ends": export().replace("\n", "\r"),
    "a current that is NaN": with_line(150, "1.48,NaN,10000000"),
}


@pytest.mark.parametrize("name", RESAVED)
def test_a_file_saved_again(kemgen, name):
    assert_three_runs(measure(kemgen, RESAVED[name], "--no-plot"))


def test_lost_zeros_do_not_move_a_later_pin(kemgen):
    text = export([(t, c, str(int(p))) for t, c, p in samples(pin=2)])
    assert_three_runs(measure(kemgen, text, "--pin", "2"))
    assert "D0 is never high" in refusal(kemgen, text)


def test_rows_without_digital_data_have_fewer_cells(kemgen):
    rows = [(t, c, "" if n < 20 else p) for n, (t, c, p) in enumerate(samples(pin=5))]
    header = f"{DEFAULT},{SEPARATE}"
    assert_three_runs(measure(kemgen, export(rows, header), "--pin", "D5"))
    assert "D0 has no data" in refusal(kemgen, export(rows[:20], header))


def test_a_last_row_that_breaks_off_does_not_end_a_run(kemgen):
    row = measure(kemgen, export(samples()[:1000])[:-5])
    assert (row["runs"], len(row["left_out"])) == (2, 1)


def test_without_pins_the_runs_come_from_a_threshold(kemgen):
    rows = samples()
    rows[20], rows[21] = (rows[20][0], "25000", ""), (rows[21][0], "-4999.75", "")  # noise
    text = export(rows, "Timestamp(ms),Current(uA)")
    assert "--threshold" in refusal(kemgen, text)
    assert_three_runs(measure(kemgen, text, "--threshold", "20mA"))
    assert "to 60 mA" in refusal(kemgen, text, "--threshold", "70")


def test_a_rate_stands_in_for_timestamps(kemgen):
    rounded = export([(f"{float(t):.0f}", c, p) for t, c, p in samples()])
    assert "rounded" in refusal(kemgen, rounded)
    assert_three_runs(measure(kemgen, rounded, "--rate", "100kHz"))
    slow = measure(kemgen, export(header="Current(uA),D0-D7"), "--rate", "1000")
    assert (slow["duration_ms"], slow["energy_mj"]) == pytest.approx((250, 41.8))


USELESS = {
    "no header with the column Current": export(header="Timestamp(ms),D0-D7"),
    "no header": "",
    "no samples": DEFAULT,
    "is not text": b"PK\x03\x04\x14\x00",
    "more than 10,000 characters": f"{DEFAULT}\n" + "1" * 20_000,
    "line 700: the current 'n/a'": with_line(700, "6.98,n/a,00000000"),
    "line 700: the current '41.234.567'": with_line(700, "6.98,41.234.567,00000000"),
    "line 700: the current 'inf'": with_line(700, "6.98,inf,00000000"),
    "line 700: the current ''": with_line(700, "6.98,,00000000"),
    "line 700: a quote is not closed": with_line(700, '6.98,"1,00000000'),
    "line 700: .* the file is damaged": with_line(700, "6.98,1\0\0005,00000000"),
    "line 700: the time 'Timestamp": with_line(700, DEFAULT),
    "line 700: time goes back": with_line(700, "0.5,1,00000000"),
    "line 700: '2' does not give the level of D0": with_line(700, "6.98,1,2"),
    "line 700: .* has 5 cells": with_line(700, "6,98,1,5,00000000"),
    "the current '1.5' is not a number with a decimal comma": GERMAN + "13;1.5;0\n",
    "'10.000' the point may mark": "Time(ms);Current(uA);D0\n999;10.000;0\n1.000;10.000;0\n",
    "'41,234' the comma may mark decimals or thousands": f'{DEFAULT}\n0,"41,234",0\n',
}


@pytest.mark.parametrize("message", USELESS)
def test_a_useless_file_gets_a_message(kemgen, message):
    assert re.search(message, refusal(kemgen, USELESS[message]))


def test_a_pin_that_rounding_has_lost_is_not_guessed(kemgen):
    text = RESAVED["pins with an exponent"]
    assert "'1.00E+07' does not give the level of D5" in refusal(kemgen, text, "--pin", "D5")


def test_a_pin_that_never_rests_is_refused_at_the_limit(kemgen, monkeypatch):
    monkeypatch.setattr("kemgen.energy.trace.MOST_STRETCHES", 100)
    assert "more than 100 times" in refusal(kemgen, export(), "--pin", "D7")


@pytest.mark.parametrize(
    "options",
    [("--voltage", bad) for bad in ("0", "-3", "nan", "3300", "3A", "")]
    + [("--pin", "D8"), ("--rate", "10,000"), ("--pin", "D0", "--threshold", "5")],
)
def test_bad_options_are_named(kemgen, options):
    assert options[0] in refusal(kemgen, export(), *options)


def test_a_missing_file_is_named(kemgen):
    assert "cannot read gone.csv" in kemgen.refuses("energy", "gone.csv", "--voltage", "3,3")
