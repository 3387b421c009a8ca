"""The one reader of users' text and tables. See docs/loading.md."""

from brain.files.numerals import DecimalMark, Numerals
from brain.files.tables import Table
from brain.files.text import read_lines, read_text

__all__ = ["DecimalMark", "Numerals", "Table", "read_lines", "read_text"]
