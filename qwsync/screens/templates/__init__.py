"""How much of a text did its writer supply?"""
