"""Wording that every layer needs."""


def counted(number: int, noun: str = "", plural: str = "") -> str:
    """Such as "1,200", "1 answer" or "2 classes"."""
    return f"{number:,} {noun if number == 1 or not noun else plural or noun + 's'}".strip()
