def plan() -> None:
    raise NotImplementedError


def fix() -> None:
    raise NotImplementedError
