"""The constants that were fitted to labelled pairs; benchmarks/matcher_quality.py checks them."""

# The share of the shorter stem that the other must hold.
BAR = 0.32
# The bar rises by this much where the shared words don't point to the answer...
FOR_COMMON_GROUND = 0.28
# ...where one answer adds words that the other lacks...
FOR_PARTIAL_ANSWER = 0.2
# ...and, in proportion, where the shorter stem's names are missing from the other.
FOR_MISSING_NAMES = 0.1
# The bar where the answer is a number.
BAR_FOR_NUMBERS = 0.66
# For `True` and `All of these`: the share of each stem that the other must hold.
BAR_WITHOUT_EVIDENCE = 0.85
# Two stems are one frame if this share of their terms stands in the same order.
FRAME = 0.6
