import subprocess
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from programs import noise_data_dir, run, write_noise, write_tables

from twosec.errors import UserError
from twosec.io.data.directory import DataDir, combine
from twosec.io.data.repair import fix_data_dir, kaldi_objections
from twosec.io.data.subset import SubsetSettings, subset
from twosec.io.data.utterance import Utterance
from twosec.io.datadir_reader import read_data_dir
from twosec.io.tables import speaker_id, utterance_id

CLEAN = {
    "wav_scp": "r1 /audio/call one.wav\nr2 sox in.flac -t wav - |\n",
    "segments": "a-1 r1 0 1.5\na-2 r1 1.5 -1\nb-1 r2 0.25 2\n",
    "utt2spk": "a-1 a\na-2 a\nb-1 b\n",
    "spk2utt": "a a-1 a-2\nb b-1\n",
    "spk2gender": "a f\nb m\n",
    "reco2file_and_channel": "r1 call B\nr2 in A\n",
    "text": "a-1 hello there\na-2\nb-1 yes\n",
}


def messy(text):
    lines = [line.replace(" ", "\t", 1) + " " for line in reversed(text.splitlines())]
    return "\ufeff" + "\r\n\r\n".join(lines)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def speakers_with(sizes):
    return DataDir(
        [Utterance(f"s{s:02}-{n}", f"s{s:02}", "x.wav") for s, size in enumerate(sizes) for n in range(size)]
    )


def test_a_kaldi_directory_is_written_back_unchanged(tmp_path):
    data = read_data_dir(write_tables(tmp_path / "in", **CLEAN))
    assert data.utterances[1] == Utterance("a-2", "a", "/audio/call one.wav", "r1", 1.5, None, 1)
    data.write(tmp_path / "out")
    assert contents(tmp_path / "out") == contents(tmp_path / "in")


def test_messy_tables_read_as_clean_ones_and_are_fixed_with_a_backup(tmp_path):
    clean = write_tables(tmp_path / "clean", **CLEAN)
    folder = write_tables(tmp_path / "messy", **{name: messy(text) for name, text in CLEAN.items()})
    before = contents(folder)
    assert read_data_dir(folder) == read_data_dir(clean)
    assert "wav.scp is not sorted" in kaldi_objections(folder, read_data_dir(folder))
    data, dropped, backup = fix_data_dir(folder)
    assert (contents(folder), contents(backup), dropped) == (contents(clean), before, {})
    assert not kaldi_objections(folder, data)
    assert fix_data_dir(folder)[2] is None


def test_fixing_drops_incomplete_utterances_and_keeps_every_backup(tmp_path):
    for number in (1, 2):
        write_tables(tmp_path, **CLEAN | {"utt2spk": f"a-1 a\na-1 a\nb-1 b\nc-{number} c\n"})
        printed = run("utils/fix_data_dir.py", tmp_path)
        assert "a-2 is not in utt2spk" in printed
    assert [utterance.id for utterance in read_data_dir(tmp_path).utterances] == ["a-1", "b-1"]
    assert "c-1 c" in (tmp_path / ".backup/1/utt2spk").read_text()
    assert "c-2 is not in segments" in (tmp_path / ".backup/2/skipped.txt").read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"utt2spk": "a-1 a\na-2 a\nb-1 b\na-1 b\n"}, "utt2spk:4: a-1 already stands on line 1"),
        ({"utt2spk": "a-1 a\na-2 a\n"}, "segments:3: b-1 is not in utt2spk"),
        ({"utt2spk": "a-1,a\n"}, "utt2spk:1: expected `utterance speaker`"),
        ({"wav_scp": "r1 a.wav\n"}, "segments:3: b-1 is cut from r2, which is not in wav.scp"),
        ({"segments": CLEAN["segments"].replace("0.25", "0,25")}, "segments:3: expected times in seconds"),
        (
            {"segments": CLEAN["segments"].replace("0.25", "3")},
            "segments:3: a segment from 3 to 2 s is empty",
        ),
        ({"spk2utt": "a a-1 b-1\n"}, "spk2utt:1: utt2spk doesn't give b-1 to a"),
        ({"spk2gender": "a x\n"}, "spk2gender:1: expected"),
        ({"spans": "a-1 0.5 0.2\n"}, "spans:1: expected pairs"),
    ],
)
def test_faults_name_file_and_line(tmp_path, change, message):
    with pytest.raises(UserError) as error:
        read_data_dir(write_tables(tmp_path, **CLEAN | change))
    assert message in str(error.value)


@given(
    st.sampled_from([*CLEAN, "spans"]),
    st.lists(st.sampled_from([*" \n\t-.|", "a-1 ", "r1 ", "1", "nan", "²", "1e400"]) | st.text(max_size=2)),
)
def test_fuzzed_tables_give_data_that_reads_back_or_a_clear_error(tmp_path_factory, name, pieces):
    folder = write_tables(
        tmp_path_factory.mktemp("fuzz"), **CLEAN | {name: CLEAN.get(name, "") + "".join(pieces)}
    )
    data = None
    with suppress(UserError):
        data = read_data_dir(folder)
    if data:
        data.write(folder / "copy")
        assert read_data_dir(folder / "copy").utterances == data.utterances


@given(st.sets(st.tuples(*[st.text("ab13 -_.$é=2", min_size=1, max_size=4)] * 2), min_size=2))
def test_ids_from_names_are_distinct_and_sort_by_speaker(names):
    ids = sorted((utterance_id(speaker, name), speaker_id(speaker)) for speaker, name in names)
    assert len(dict(ids)) == len(names)
    assert [speaker for _, speaker in ids] == sorted(speaker for _, speaker in ids)
    assert all(len(key.split()) == 1 for key, _ in ids)


@given(st.lists(st.integers(1, 9), min_size=1, max_size=12), st.integers(1, 15), st.booleans())
def test_splits_cover_the_data_and_combine_to_it(sizes, count, per_utterance):
    data = speakers_with(sizes)
    parts = data.split(count, per_utterance)
    assert len(parts) == min(count, len(data) if per_utterance else len(sizes))
    assert all(parts) and sum(map(len, parts)) == len(data)
    assert per_utterance or sum(len(part.by_speaker()) for part in parts) == len(sizes)
    assert combine(parts) == data


def test_combining_refuses_two_meanings_of_one_id():
    with pytest.raises(UserError, match=r"u is 'a\.wav' in one wav\.scp and 'b\.wav' in another"):
        combine([DataDir([Utterance("u", "s", name)]) for name in ("a.wav", "b.wav")])


def test_random_subsets_are_seeded_and_nested():
    data = speakers_with([4] * 10)
    few, more, other = (
        set(subset(data, SubsetSettings(speakers=n, per_spk=2, seed=seed)).utterances)
        for n, seed in [(3, 0), (6, 0), (3, 1)]
    )
    assert (len(few), len(more)) == (6, 12)
    assert few < more and few != other


def test_the_tools_split_subset_and_combine(tmp_path):
    data = noise_data_dir(tmp_path / "all")
    assert "2 parts" in run("utils/split_data.py", data, 5)
    (tmp_path / "list").write_text("s1\n")
    run("utils/subset_data_dir.py", "--spk-list", tmp_path / "list", data, tmp_path / "second")
    run("utils/combine_data.py", tmp_path / "again", data / "split2/1", tmp_path / "second")
    assert read_data_dir(tmp_path / "again") == read_data_dir(data)
    assert run("utils/validate_data_dir.py", "--decode", tmp_path / "again").endswith(
        "4 utterances of 2 speakers\n"
    )


def test_kaldi_reads_our_directories(kaldi, tmp_path):
    source = str(write_noise(tmp_path / "call one.wav", seconds=2, channels=2))
    DataDir(
        [Utterance("a-1", "a", source, "r", 0.5, None, 1), Utterance("b-1", "b", source, "r", 0, 1.25, 0)]
    ).write(tmp_path)
    command = f"""{kaldi}/extract-segments scp,s:wav.scp segments ark:- |
        {kaldi}/compute-mfcc-feats ark,s:- ark:- | {kaldi}/feat-to-len ark:- ark,t:-"""
    printed = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True).stdout
    assert printed.split() == ["a-1", "148", "b-1", "123"]
