"""Index files as editors and spreadsheets save them."""

import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from bs4.dammit import UnicodeDammit

from detection.engine.datasets.sample import DatasetError

# Unless a byte order mark names one. A free guess takes short UTF-8 files for a Windows code page.
ENCODINGS = ["utf-8", "windows-1252"]
DELIMITERS = ",;\t|"


def read_text(file: Path) -> str:
    try:
        data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    except (OSError, EOFError, zlib.error) as error:
        raise DatasetError(f"Cannot read {file}: {error}") from error
    text = UnicodeDammit(data, user_encodings=ENCODINGS).unicode_markup
    if text is None or "\0" in text:
        raise DatasetError(f"{file} is not text. Save it as CSV in UTF-8.")
    return text


def read_json(file: Path) -> Any:
    try:
        return json.loads(read_text(file))
    except json.JSONDecodeError as error:
        raise DatasetError(f"{file} is not JSON: {error}.") from error


def read_lines(file: Path, *, fields: int) -> Iterator[tuple[str, list[str]]]:
    """The place and the space-separated fields of each line, in a file with no header."""
    for number, line in enumerate(read_text(file).splitlines(), start=1):
        if words := line.split():
            where = f"{file}, line {number}"
            if len(words) != fields:
                raise DatasetError(f"{where}: expected {fields} fields, found {len(words)}.")
            yield where, words


def read_table(
    file: Path, *, required: Collection[str], aliases: Mapping[str, str] | None = None
) -> Iterator[tuple[str, dict[str, str]]]:
    """The place and the cells of each row, under the first header with the required columns."""
    text = read_text(file)
    for delimiter in DELIMITERS:
        rows = _rows(file, text, delimiter)
        for _, cells in rows:
            names = [re.sub(r"[\s-]+", "_", cell.casefold()) for cell in cells]
            header = [(aliases or {}).get(name, name) for name in names]
            if set(required) <= set(header):
                return (
                    (where, _named(row, header, where=where))
                    for where, row in rows
                    if row != cells  # Tables joined end to end repeat their header.
                )
    raise DatasetError(f"{file} has no header row with the columns: {', '.join(required)}.")


def _rows(file: Path, text: str, delimiter: str) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield f"{file}, line {reader.line_num}", cells
    except csv.Error as error:
        raise DatasetError(f"{file}, line {reader.line_num}: {error}.") from error


def _named(cells: list[str], header: list[str], *, where: str) -> dict[str, str]:
    if any(cells[len(header) :]):
        raise DatasetError(f"{where}: more cells than the header has columns.")
    return dict(zip(header, cells + [""] * len(header), strict=False))
