"""`show`, laid out as Spark lays it out."""

import unicodedata

_ESCAPES = str.maketrans({"\n": "\\n", "\r": "\\r", "\t": "\\t", "\f": "\\f", "\b": "\\b", "\v": "\\v", "\a": "\\a"})


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _cell(value: str | None, truncate: int) -> str:
    text = "NULL" if value is None else value.translate(_ESCAPES)
    if 0 < truncate < len(text):
        return text[:truncate] if truncate < 4 else text[: truncate - 3] + "..."
    return text


def grid(names: list[str], rows: list[tuple[str | None, ...]], truncate: int) -> str:
    """Truncated cells are aligned right, and whole ones left."""
    lines = [[name.translate(_ESCAPES) for name in names], *([_cell(value, truncate) for value in row] for row in rows)]
    widths = [max(3, *map(_width, column)) for column in zip(*lines, strict=True)]

    def pad(text: str, width: int) -> str:
        gap = " " * (width - _width(text))
        return gap + text if truncate > 0 else text + gap

    rule = "+" + "+".join("-" * width for width in widths) + "+\n"
    header, *body = ("|" + "|".join(map(pad, line, widths)) + "|\n" for line in lines)
    return rule + header + rule + "".join(body) + rule


def records(names: list[str], rows: list[tuple[str | None, ...]], truncate: int) -> str:
    if not rows:
        return "(0 rows)"
    cells = [[_cell(value, truncate) for value in row] for row in rows]
    left, right = max(3, *map(len, names)), max(3, *(len(text) for row in cells for text in row))
    lines = []
    for number, row in enumerate(cells):
        lines.append(f"-RECORD {number}".ljust(left + right + 5, "-"))
        lines.extend(f" {name:<{left}} | {text:<{right}} " for name, text in zip(names, row, strict=True))
    return "\n".join(lines) + "\n"
