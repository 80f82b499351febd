"""The few words that the near search has to know. All are in lower case and without accents."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Word frequencies would find these in a large bank, but not in a file of twenty questions.
FILLERS = _words(
    """
    a about according also am an and approximately are as at be became become been being belong by
    called can commonly considered could did do does during famous following for from had has have
    he her here him his how i if in into is it its known listed many me much my name named of often
    on ones or our popular refer referred s she so sometimes such term than that the their them
    then there these they this those title titled to used was we well were what whats when where
    which while who whom whose will with word would you your
    als das dem den der des ein eine einem einen einer eines folgenden fur heisst im ist lautet
    mit sind und vom von wann welche welchem welchen welcher welches wer wie wird wo wurde zu zum
    au ce dans de du en est et l la le les qu que quel quelle quelles quels qui sont un une
    cual cuales del el es las los por quien una
    और का कि किस की के को कौन क्या था थी थे ने पर में सा सी से है हैं
    的 是 了 吗 呢
    """
)
NEGATIONS = _words(
    """
    not no never except neither nor cannot cant isnt arent wasnt werent dont doesnt didnt hasnt
    havent hadnt wont wouldnt couldnt shouldnt false incorrect untrue without non
    nicht nie niemals kein keine keinem keinen keiner keines ausser ohne falsch
    pas jamais aucun aucune sauf nunca ningun ninguna ninguno excepto
    nao niet geen ikke inte degil δεν لا ليس ليست לא
    не नहीं न 不 没 沒 非 无 無 未
    """
)
SUPERLATIVES = _words(
    """
    largest smallest highest lowest longest shortest deepest widest oldest youngest heaviest
    lightest hottest coldest fastest slowest closest farthest brightest richest
    """
)
# Each word stands for the first of its run.
_SYNONYMS = """
    0 zero none, 1 one, 2 two, 3 three, 4 four, 5 five, 6 six, 7 seven, 8 eight, 9 nine, 10 ten,
    11 eleven, 12 twelve, 13 thirteen, 14 fourteen, 15 fifteen, 16 sixteen, 17 seventeen,
    18 eighteen, 19 nineteen, 20 twenty, 1st first, 2nd second, 3rd third, 4th fourth, 5th fifth,
    6th sixth, 7th seventh, 8th eighth, 9th ninth, 10th tenth,
    film movie movies flick, tv television, show series sitcom, country nation nations,
    us usa, largest biggest, highest tallest, closest nearest,
    color colour colours, dr doctor, mount mt, st saint,
    write wrote written author authored, sing sang sung, win won winner, make made, band group,
    play portray portrays portrayed, start begin begins began, say said, locate situated
"""
SYNONYMS = {word: run.split()[0] for run in _SYNONYMS.split(",") for word in run.split()[1:]}
TRUTH_VALUES = {
    **dict.fromkeys(
        _words("true yes wahr richtig ja vrai oui verdadero sí 对 是 正确 सही हाँ"), "true"
    ),
    **dict.fromkeys(_words("false no falsch nein faux non falso 错 否 错误 गलत नहीं"), "false"),
}
