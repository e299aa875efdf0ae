"""Users' text as cells of a CSV file that a spreadsheet may open."""

import re


def csv_cell(text: str) -> str:
    """Quoted if need be, and with an apostrophe before what a spreadsheet would run as a formula."""
    if re.match(r"[=+\-@\t\r]", text) and not re.fullmatch(r"[-+]\d*\.?\d+", text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text
