"""Tables, counts and sizes as text, for a terminal and for Jupyter."""

from html import escape
from typing import NamedTuple


class Table(NamedTuple):
    rows: list[list[str]]
    header: list[str] | None = None
    numeric: range = range(0)  # the columns that are aligned to the right


def format_count(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def format_bytes(count: int) -> str:
    from tqdm import tqdm  # not before it is needed: it would double the time of `import clblast`

    return f"{count}B" if count < 1000 else tqdm.format_sizeof(count, "iB", 1024).replace("k", "K")


def text_table(table: Table) -> str:
    rows = [table.header, *table.rows] if table.header else table.rows
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]

    def cell(column: int, text: str) -> str:
        return (text.rjust if column in table.numeric else text.ljust)(widths[column])

    return "\n".join("  ".join(map(cell, range(len(row)), row)).rstrip() for row in rows)


def html_table(table: Table, caption: str = "") -> str:
    """All text is escaped."""

    def line(tag: str, row: list[str]) -> str:
        sides = ["right" if column in table.numeric else "left" for column in range(len(row))]
        cells = (
            f'<{tag} style="text-align: {side}">{escape(text)}</{tag}>'
            for side, text in zip(sides, row, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    title = f"<p><b>{escape(caption)}</b></p>" if caption else ""
    head = f"<thead>{line('th', table.header)}</thead>" if table.header else ""
    body = "".join(line("td", row) for row in table.rows)
    return f'{title}<table style="margin-left: 0">{head}<tbody>{body}</tbody></table>'
