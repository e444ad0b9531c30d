"""What the examiner's report says in words."""

import math

MEANING = (
    "A likelihood ratio weighs two propositions: that two recordings are of one speaker, and that they are "
    "of two different speakers from the population that the reference stands for. A ratio of 100 (log10 = 2) "
    "says that the measured likeness is 100 times as probable under the first as under the second. A ratio "
    "of 1/100 (log10 = -2) says the reverse, and a ratio near 1 helps neither.",
    "It is not the probability that the speaker is the same, and it identifies nobody. That probability also "
    "depends on all the other evidence, and on how many people could have made the call. With 10,000 equally "
    "likely people, a ratio of 100 leaves odds of about 100 to 1 against any one of them.",
    "It holds only if the reference speakers are like the other people who could have made the calls, in "
    "sex, language, age and manner of speaking, and were recorded in like conditions on separate occasions. "
    "Choosing them is the examiner's task, and the software can't check it. It says nothing of relatives who "
    "sound alike, or of disguised, imitated or synthetic voices. Ratios that share a recording are not "
    "independent, and must not be multiplied.",
)

METHOD = (
    "Each recording's speech becomes one vector, by the model whose checksum is listed below. The ways in "
    "which a reference speaker's vectors differ from call to call are down-weighted (WCCN). The cosine "
    "between two vectors is set against their cosines with the reference (S-norm), and that is the score. It "
    "depends on the two recordings, the model and the reference, and on nothing else. The truth file plays "
    "no part in it.",
    "Logistic regression on the reference's own pairs turns a score into a likelihood ratio. A candidate "
    "with several calls gets the mean of their scores, which is calibrated on reference speakers with as "
    "many calls.",
)

NO_RATIOS = (
    "This report has no likelihood ratios, because there is no reference population that could support them. "
    "The scores only rank pairs and candidates. They are no measure of the strength of evidence."
)
UNLIKE = "The validation doesn't cover these recordings, which are unlike any in the reference: {names}."
CANDIDATES = (
    "One of the {count} candidates comes first even if the speaker is none of them, and the more there are, "
    "the likelier is a high value by chance."
)
GROUPS = "The groups were found by the software; the values assume that each group is one speaker."
VALIDATION = (
    "Every pair of reference recordings was scored and calibrated without its own speakers. Those trials "
    "support log10 ratios from {lower:.2f} to {upper:.2f} (the empirical lower and upper bounds, ELUB), and "
    "no value outside that range is reported."
)
FIGURES = (
    "Cllr is the cost of relying on the ratios: 0 is perfect, and 1 is no better than ignoring them. "
    "min_cllr is what the best calibration would leave. Accuracy (%) names each call's speaker from the "
    "other calls; eer is the equal error rate (%). The adjusted Rand index is 1 for the true groups, and 0 "
    "for random ones."
)
TIPPETT = (
    "Same-speaker pairs to the left of 0, and different-speaker pairs to the right of it, would mislead."
)
GROUP_TABLE = (
    "The groups are a lead to follow, not a conclusion. Any name in brackets is from the truth file."
)
DENDROGRAM = "Average linkage, on values not yet bounded. Calls that join below the dashed line form a group."
QUALITY = "All but the length are measured on the part that was compared."


def in_words(log10_lr: float, lower: float, upper: float) -> str:
    """To two significant digits, rounded towards 1."""
    ratio = 10 ** abs(log10_lr)
    step = 10 ** (math.floor(abs(log10_lr)) - 1)
    times = f"{math.floor(ratio / step + 1e-9) * step:,g} times as probable"
    limit = "" if lower < log10_lr < upper else " (the bound)"
    return f"{times} for {'this speaker' if log10_lr > 0 else 'another speaker'}{limit}"
