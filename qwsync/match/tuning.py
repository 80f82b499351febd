"""The constants that were fitted to labelled pairs; benchmarks/matcher_quality.py checks them."""

# The share of the shorter stem that the other must hold, where only the two have that answer.
BAR = 0.38
# What the bar rises by for each doubling of the questions with that answer.
BAR_PER_DOUBLING = 0.04
# What it rises by where one answer adds words that neither stem has.
BAR_FOR_PARTIAL_ANSWER = 0.1
# Weight that counts as missing, so that a short stem needs more of its words: half a common word.
DOUBT = 250
# Stems with names of their own differ if more than this share of the shorter's names is missing.
NAMES_MISSING = 0.55
# Stems are one frame if this share of their terms stands in the same order.
FRAME = 0.6
# For `True` and `All of these`: the share of each stem that the other must hold.
BAR_WITHOUT_EVIDENCE = 0.85
