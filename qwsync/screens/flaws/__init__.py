"""`screen flaws`: faults in single questions.

A check takes a question and returns the words at fault, or None.
"""
