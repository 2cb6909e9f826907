"""Names for files and sheets that are valid everywhere and never clash, whatever the ids are."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection

LONGEST_STEM = 50
PLAIN = re.compile(r"\w(?:[\w .,&@()-]*[\w)])?")
DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?")
"""Windows reserves these, with any extension."""
SHEET_LENGTH = 31


def file_stems(names: Collection[str]) -> dict[str, str]:
    """A plain name is its own stem. Any other gets a mark made from the name, so no stem changes owner."""
    alike = Counter(map(_folded, names))

    def stem(name: str) -> str:
        plain = len(name) <= LONGEST_STEM and PLAIN.fullmatch(name) and not DEVICE.fullmatch(_folded(name))
        if plain and alike[_folded(name)] == 1:
            return name
        readable = re.sub(r"\W+", "-", name).strip("-")[:LONGEST_STEM] or "id"
        return f"{readable}~{hashlib.sha256(name.encode()).hexdigest()[:10]}"

    return {name: stem(name) for name in names}


def sheet_name(number: int, name: str) -> str:
    """The number keeps alike names apart, and clear of "History", which Excel reserves."""
    text = re.sub(r"[\[\]:*?/\\\x00-\x1f]", "-", f"{number} {name}")
    # Excel counts UTF-16 units, of which a rare character takes two.
    return text.encode("utf-16-le")[: 2 * SHEET_LENGTH].decode("utf-16-le", "ignore").rstrip("' ")


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A key that sorts 2 before 10, whatever the letter case."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name.casefold())], name


def _folded(name: str) -> str:
    """Equal for names that some file system takes for one."""
    return unicodedata.normalize("NFKC", name).upper().casefold()
