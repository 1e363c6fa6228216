"""Which encoding a text is in."""

from collections.abc import Iterable

from lexchain.errors import LexchainError
from lexchain.tables.columns import log

SAMPLE_BYTES = 2**16
_SAMPLE_CHUNKS = 16
_WESTERN = "cp1252"
_ENCODINGS = [
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp874", "cp932", "gb18030", "cp949", "big5", *(f"cp{number}" for number in range(1250, 1258))),
]
_CLOSE_CALL = 0.8
_HEAD_START = 0.005  # On a lone `é` or `£`, every score is noise.


def telling_lines(chunks: Iterable[bytes]) -> list[bytes]:
    """The first distinct lines that are not ASCII, which may come after a million rows."""
    lines: dict[bytes, None] = {}
    read = 0
    for number, chunk in enumerate(chunks):
        if not number and b"\0" in chunk:  # UTF-16 cannot be cut at line ends.
            return [chunk[:SAMPLE_BYTES]]
        if not chunk.isascii():
            lines |= dict.fromkeys(line for line in chunk.splitlines(True) if not line.isascii())
            read += 1
        if read == _SAMPLE_CHUNKS or sum(map(len, lines)) >= SAMPLE_BYTES:
            break
    return list(lines)


def find_encoding(lines: list[bytes], file: str) -> str:
    """Unicode or Windows-1252. Other code pages are too alike to be chosen without the user."""
    # A few broken lines in UTF-8 are an error at those lines, and no reason to garble the others.
    is_utf8 = [b"\0" not in line and line.decode(errors="ignore").encode() == line for line in lines]
    if 2 * sum(is_utf8) >= len(lines):
        return "utf-8"
    import chardet

    sample = b"".join(lines)
    guesses = chardet.detect_all(sample, True, include_encodings=_ENCODINGS, compat_names=False)
    scores = {g["encoding"] or "utf-8": g["confidence"] + _HEAD_START * (g["encoding"] == _WESTERN) for g in guesses}
    likely = [name for name, score in scores.items() if score >= _CLOSE_CALL * max(scores.values())]
    if likely[0].startswith("utf"):
        return likely[0]
    if any(sample.decode(name, "replace") != sample.decode(_WESTERN, "replace") for name in likely):
        raise LexchainError(
            f"{file} is not UTF-8, and seems to be in {' or '.join(likely[:3])}. "
            f"Save it as CSV UTF-8, or name its encoding, as in --encoding {likely[0]}."
        )
    log.warning(f"{file} is read as Windows-1252. If letters look wrong, give --encoding.")
    return _WESTERN
