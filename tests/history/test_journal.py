import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.errors import InputError
from lab.history.journal import Journal, read_journal
from lab.history.records import FORMAT, Obstructed, RunBegan, RunEnded


def write(path, *reasons):
    journal = Journal(path)
    for record in (RunBegan(scenario="s", target="t", baseline="1"), *map(Obstructed, reasons), RunEnded()):
        journal.append(record, t=0.5)
    journal.close()
    return path


@given(st.lists(st.text(), max_size=4), st.integers(2, 400))
def test_a_journal_cut_anywhere_gives_every_whole_record_and_says_so(reasons, cut):
    with tempfile.TemporaryDirectory() as folder:
        path = write(Path(folder, "j"), *reasons)
        whole = read_journal(path)
        assert (whole.flaw, [each.record.reason for each in whole.entries[1:-1]]) == (None, reasons)
        kept = path.read_bytes()[:-cut]
        path.write_bytes(kept)
        torn = read_journal(path)
    assert torn.flaw
    assert torn.entries == whole.entries[: len(torn.entries)]
    assert len(torn.entries) >= kept.count(b"\n")


def test_nothing_past_a_hole_is_believed(tmp_path):
    path = write(tmp_path / "j", "a", "b")
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[:1] + lines[2:]))
    recording = read_journal(path)
    assert (len(recording.entries), recording.flaw) == (1, "the journal has a hole: record 2 is missing")


def test_a_lone_surrogate_is_spelt_out(tmp_path):
    assert read_journal(write(tmp_path / "j", "a\ud800")).entries[1].record.reason == "a\\ud800"


def test_a_newer_format_is_refused(tmp_path):
    path = tmp_path / "j"
    journal = Journal(path)
    journal.append(RunBegan(format=FORMAT + 1, scenario="s", target="t", baseline="1"))
    journal.close()
    with pytest.raises(InputError, match=f"format {FORMAT + 1} is newer"):
        read_journal(path)


@pytest.mark.parametrize("ending", [b"\r\n", b"\r"])
def test_line_endings_may_have_been_converted(tmp_path, ending):
    path = write(tmp_path / "j", "a\r\nb")
    whole = read_journal(path)
    path.write_bytes(path.read_bytes().replace(b"\n", ending))
    assert read_journal(path) == whole


@pytest.mark.parametrize(
    ("content", "flaw"),
    [
        ("", "is empty"),
        ("[1, 2]", "line 1 of the journal is damaged"),
        ('{"seq": 1, "t": 0, "record": {"type": "run_ended"}}', "does not start with a run_began"),
    ],
)
def test_a_file_that_is_no_journal_is_told_from_an_empty_one(tmp_path, content, flaw):
    (tmp_path / "j").write_text(content)
    assert flaw in read_journal(tmp_path / "j").flaw


@pytest.mark.parametrize("bits", [1, 3, 64])
def test_no_changed_byte_goes_unnoticed(tmp_path, bits):
    path = write(tmp_path / "j", "first", "second")
    whole, content = read_journal(path), path.read_bytes()
    for place in range(len(content) - 1):
        path.write_bytes(content[:place] + bytes([content[place] ^ bits]) + content[place + 1 :])
        damaged = read_journal(path)
        assert damaged.flaw, place
        assert damaged.entries == whole.entries[: len(damaged.entries)]
