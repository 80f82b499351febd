def export() -> None:
    raise NotImplementedError


def decide() -> None:
    raise NotImplementedError
