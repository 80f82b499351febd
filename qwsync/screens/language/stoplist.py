"""English function words and exam words. Words under three letters never count, so none is here."""

_FUNCTION_WORDS = """
    about above across after again against all along already also although always among and another
    any anyone anything are aren around because been before behind being below beside between beyond
    both but can cannot could couldn did didn does doesn doing don down during each either else even
    ever every except few for from further had has have having her here hers herself him himself his
    how however into isn its itself just least less many may might more most much must myself
    neither never none nor not now off often once one only onto other others our ours out over own
    per rather same shall she should since some such than that the their theirs them themselves then
    there therefore these they this those though through thus too toward towards under unless until
    upon very via was wasn were what when where whereas whether which while who whom whose why will
    with within without would yet you your yours
"""
_EXAM_WORDS = """
    answer answers best called choice choices choose correct describe described describes example
    false following incorrect known likely option options question questions select statement
    statements true
"""
STOPLIST = frozenset(f"{_FUNCTION_WORDS} {_EXAM_WORDS}".split())
