"""readback.py FORMAT FILE COLUMN: fails unless that column of a table holds every hostile level, as plain text.

FORMAT is csv, json, or html for whatever a real reader has turned into HTML."""
import csv
import html.parser
import json
import sys

from samples import HOSTILE

STRUCTURE = {"p", "br"}  # what a reader may put inside a cell of plain text


class Cells(html.parser.HTMLParser):
    def __init__(self):
        super().__init__()
        self.rows, self.in_cell, self.markup = [], False, []

    def handle_starttag(self, tag, attributes):
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")
            self.in_cell = True
        elif self.in_cell and tag not in STRUCTURE:
            self.markup.append(tag)
        elif self.in_cell and tag == "br":
            self.rows[-1][-1] += "\n"

    def handle_endtag(self, tag):
        self.in_cell &= tag not in ("td", "th")

    def handle_data(self, data):
        if self.in_cell:
            self.rows[-1][-1] += data.replace("\n", "")


def column_of(kind, path, name):
    with open(path, encoding="utf-8", newline="") as file:
        if kind == "json":
            return [row[name] for row in json.load(file)["rows"]]
        if kind == "csv":
            rows = list(csv.reader(file))
            formulas = [field for row in rows for field in row if field[:1] in tuple("=+-@") and not is_number(field)]
            assert not formulas, f"a spreadsheet would compute {formulas}"
            rows = [[field.removeprefix("'") for field in row] for row in rows]
        else:
            cells = Cells()
            cells.feed(file.read())
            assert not cells.markup, f"text became markup: {cells.markup}"
            rows = cells.rows
    assert len({len(row) for row in rows[1:]}) == 1, f"rows differ in length: {rows}"
    return [row[rows[0].index(name)] for row in rows[1:]]


def is_number(text):
    try:
        float(text)
        return True
    except ValueError:
        return False


found = column_of(*sys.argv[1:])
assert found == ["base", *HOSTILE], "\n".join(f"{a!r} became {b!r}" for a, b in zip(["base", *HOSTILE], found) if a != b)
