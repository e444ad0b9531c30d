"""The figures of docs/command.md, on real speech with the shipped model."""

import itertools

import numpy as np
import pytest

import twosec
from twosec.evaluation.detection import cllr, eer
from twosec.io.data.utterance_audio import load_utterances
from twosec.io.datadir_reader import read_data_dir


def test_two_seconds_from_another_chapter_name_one_of_forty_readers(root, corpora, tmp_path):
    def labelled_audio(name):
        data = read_data_dir(root / "conf/two_second_protocol" / name, corpora / "librispeech")
        return [(utterance.speaker, audio) for utterance, audio in load_utterances(data.utterances, {})]

    store = twosec.Store(tmp_path / "voices")
    for speaker, pairs in itertools.groupby(labelled_audio("enroll"), lambda pair: pair[0]):
        store.enroll(speaker, *(audio for _, audio in pairs), force=True)
    speakers, tests = zip(*labelled_audio("test_cross"), strict=True)
    rankings = [answer.ranking for answer in store.identify(*tests, top=None)]
    llrs = np.log(10) * np.array([[candidate.log10_lr for candidate in ranking] for ranking in rankings])
    is_target = speakers == np.array([[candidate.name for candidate in ranking] for ranking in rankings]).T
    assert llrs.shape == (465, 40)
    assert 100 * np.mean(~is_target[0]) == pytest.approx(17.4, abs=1.5)
    assert 100 * eer(llrs.T, is_target) == pytest.approx(7.2, abs=0.5)
    assert cllr(llrs.T, is_target) == pytest.approx(0.28, abs=0.02)
