def leaks() -> None:
    raise NotImplementedError


def flaws() -> None:
    raise NotImplementedError
