def templates() -> None:
    raise NotImplementedError
