def dupes() -> None:
    raise NotImplementedError
