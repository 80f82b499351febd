"""The constants that were fitted to labelled pairs; benchmarks/matcher_quality.py checks them.

A pair's score is the share of the shorter stem that the other holds. It must reach a bar.
"""

BAR = 0.32
BAR_FOR_NUMBERS = 0.66  # where the answer is a number
BAR_WITHOUT_EVIDENCE = 0.85  # where it is `True` or `All of these`; for each of the two stems

# What the bar rises by where a question with another answer has the shared words too...
FOR_RIVALS = 0.2
# ...and then again, times the share of the longer stem that is its own.
FOR_RIVALS_AND_CLUES = 0.4
# Where one answer has words that the other lacks.
FOR_PARTIAL_ANSWER = 0.2
# Times the share of the shorter stem's names that the other lacks.
FOR_MISSING_NAMES = 0.1

# Two stems are one frame if this share of their terms stands in the same order.
FRAME = 0.6
