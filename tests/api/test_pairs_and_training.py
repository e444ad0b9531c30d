import pytest
from sounds import narrow, noise, said, stereo, write

import twosec


def test_compare_is_symmetric_in_either_band(tiny_model):
    for b, band in ((said(0, 1), "wideband"), (narrow(said(0, 1)), "telephone")):
        forth, back = (
            twosec.compare(said(0), b, model=tiny_model),
            twosec.compare(b, said(0), model=tiny_model),
        )
        assert (forth.band, forth.log10_lr) == (band, pytest.approx(back.log10_lr, abs=1e-3))
        assert forth.log10_lr > twosec.compare(said(1), b, model=tiny_model).log10_lr
    assert twosec.compare(said(0), noise(), model=tiny_model).decision == "cannot tell"


def test_link_splits_calls_and_lists_what_it_leaves_out(tmp_path, tiny_model):
    write(tmp_path / "a.wav", said(0, 0, 8))
    write(tmp_path / "b.wav", narrow(said(1, 0, 8)))
    write(tmp_path / "call.wav", stereo(said(1, 1, 8), said(0, 1, 8)))
    write(tmp_path / "hiss.wav", noise())
    linked = twosec.link(tmp_path, model=tiny_model, threshold=0)
    found = [
        [(recording.file[-5:], recording.channel) for recording in group]
        for group in (*linked.groups, linked.left_out)
    ]
    assert found == [[("a.wav", None), ("l.wav", 2)], [("b.wav", None), ("l.wav", 1)], [("s.wav", None)]]
    assert len(twosec.link(said(0), model=tiny_model).groups) == 1
    assert twosec.link(noise(), model=tiny_model).groups == []


@pytest.mark.usefixtures("slow")
def test_calls_train_a_telephone_model_only(tmp_path, tiny_confs):
    for speaker in range(100, 112):
        write(tmp_path / "calls" / str(speaker) / "a.wav", narrow(said(speaker, 0, 4)))
        write(
            tmp_path / "calls" / str(speaker) / "b.wav", stereo(narrow(noise(4)), narrow(said(speaker, 1, 4)))
        )
    hiss = write(tmp_path / "calls/100/hiss.wav", noise())
    made = twosec.train(tmp_path / "calls", tmp_path / "model", confs=tiny_confs, jobs=2)
    assert (made.speakers, made.population) == ({"telephone": 12}, "the 12 speakers of calls")
    assert list(made.left_out) == [str(hiss)]
    assert twosec.compare(said(0), said(1), model=tmp_path / "model").band == "telephone"


@pytest.mark.usefixtures("slow")
def test_training_again_with_other_jobs_gives_the_same_ratios(tmp_path, background, tiny_confs, tiny_model):
    twosec.train(background, tmp_path, confs=tiny_confs, jobs=2)
    first, second = (
        twosec.compare(said(0), said(2), model=model).log10_lr for model in (tiny_model, tmp_path)
    )
    assert second == pytest.approx(first, abs=0.02)


def test_training_refuses_early_and_writes_nothing(tmp_path, background, tiny_confs, tiny_model):
    write(tmp_path / "few/a/a.wav", said(0))
    for folder, model, confs, message in [
        (tmp_path / "few", tmp_path / "model", {}, "12 speakers or more"),
        (background, tiny_model, {}, "holds a model already"),
        (background, tmp_path / "model", {"telephone": tiny_confs["wideband"]}, "sample-frequency=8000"),
    ]:
        with pytest.raises(twosec.UserError, match=message):
            twosec.train(folder, model, confs=confs)
    assert not (tmp_path / "model").exists()


def test_the_two_sides_of_a_call_are_never_one_speaker(tiny_model):
    linked = twosec.link(stereo(said(0, 0), said(0, 1)), model=tiny_model, threshold=-99)
    assert [len(group) for group in linked.groups] == [1, 1]
