def contamination() -> None:
    raise NotImplementedError
