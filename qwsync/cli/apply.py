def apply() -> None:
    raise NotImplementedError


def rollback() -> None:
    raise NotImplementedError
