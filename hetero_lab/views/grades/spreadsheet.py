"""Users' text in a CSV file."""

import re


def spreadsheet_text(text: str) -> str:
    """On one line, and with an apostrophe before whatever a spreadsheet would take for a formula."""
    line = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)
    # Where the list separator is a semicolon, a spreadsheet may start a cell after one.
    return re.sub(r"""(^|;)(?=[\s"]*[-=+@\uff0b\uff0d\uff1d\uff20])""", r"\1'", line)
