"""For the benchmarks that run egs/librispeech with --systems ivector."""

from pathlib import Path

import harness

SCORING_STAGE = 5


def parser(about):
    """--audio is the corpus here: the folder that the protocol's paths start from."""
    arguments = harness.parser(about)
    arguments.add_argument("--protocol", type=Path, default=harness.ROOT / "conf/two_second_protocol")
    return arguments


def audio_to_scores(corpus, protocol, work, *options):
    """The Timing, whose memory is that of the largest process. The scores go to `scores_in(work)`."""
    return harness.time_process(
        [
            harness.ROOT / "egs/librispeech/run.sh",
            *("--corpus", corpus, "--protocol", protocol, "--work", work, "--systems", "ivector"),
            *("--nj", 2, "--stop-stage", SCORING_STAGE, *options),
        ]
    )


def scores_in(work):
    return work / "exp/ivector/scores"
