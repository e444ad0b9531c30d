"""What the examiner's report says in words."""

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
    "Each recording's speech becomes a vector by each of the models whose checksums are listed below: a "
    "neural network, if one is used, and a set of supervectors. The ways in which a reference speaker's "
    "vectors differ from call to call are down-weighted (WCCN). The score is a weighted sum of the cosines "
    "between two recordings' vectors, of which the supervectors' is set against their cosines with the "
    "reference (S-norm). No truth file plays a part in it.",
    "Where the case and the reference differ in band or noise, the better recordings are made like the "
    "worse by simulation. Reference recordings that are much longer than the case's are cut, and case "
    "recordings that are much longer than the reference's are compared a piece at a time. A recording that "
    "is still unlike the reference, in its vector, pitch, length, noise or clipping, gets no ratio. Where "
    "calls are compared under a simulated condition, their ratios are drawn towards 1.",
    "Logistic regression on the reference's own pairs, in the conditions of the two sides, turns a score "
    "into a likelihood ratio. A speaker with several recordings gets the mean of their scores, which is "
    "calibrated on reference speakers with as many.",
)

NO_RATIOS = (
    "This report has no likelihood ratios, because there is no reference population that could support them. "
    "The scores only rank pairs and candidates. They are no measure of the strength of evidence."
)
CANDIDATES = (
    "One of the candidates comes first even if the speaker is none of them, and the more there are, "
    "the likelier is a high value by chance."
)
GROUPS = "The groups were found by the software; the values assume that each group is one speaker."
VALIDATION = (
    "Each calibration that was used is validated. Every pair of reference recordings is scored and "
    "calibrated without its own speakers. Those trials set the least and the greatest ratio that they can "
    "support (the empirical lower and upper bounds, ELUB), and no value outside them is reported."
)
SCALE = "The verbal scale. A ratio below 1 is worded by its inverse, as support for different speakers."
TIPPETT = (
    "Same-speaker pairs to the left of 0, and different-speaker pairs to the right of it, would mislead. "
    "The bands are 95 % intervals."
)
MARKS = "A black line marks the case's value."
SPANS = "The whole of each recording. The blue parts were used."
NO_DETAILS = "not given"
GROUP_TABLE = (
    "The groups are a lead to follow, not a conclusion. Any name in brackets is from the truth file."
)
DENDROGRAM = (
    "Average linkage, with values shown within the bounds. Calls that join below the dashed line form a "
    "group."
)
QUALITY = "All but the length are measured on the part that was used, before any simulation."

METRICS = {
    "accuracy": "Calls named rightly, %",
    "cllr": "Cllr",
    "min_cllr": "minCllr",
    "eer": "EER",
    "adjusted_rand_index": "Adjusted Rand index",
    "count": "Groups found",
    "lower_log10_lr": "Lower bound, log10",
    "upper_log10_lr": "Upper bound, log10",
}
TERMS = {
    "Calls named rightly": "each call is given to the speaker whose other calls are most like it",
    "Adjusted Rand index": "1 for the true groups, and 0 for random ones",
}
