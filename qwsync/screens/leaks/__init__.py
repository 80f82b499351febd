"""`screen leaks`: can a player find the key without knowing the subject?"""
