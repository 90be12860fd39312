"""An uploaded file, labelled as `predict` labels it."""

import io
import re
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import pyarrow as pa
import pyarrow.parquet as pq
from fastapi import HTTPException, Response

from unspoken.classifier import Classifier
from unspoken.server.limits import MEGABYTE, Limits
from unspoken.tables.labelling import Labelling
from unspoken.tables.read import open_table
from unspoken.tables.source import Source, open_bytes, starts_with, suffix_of
from unspoken.tables.table import Batch, Extra, Format, Table
from unspoken.tables.write import write_table

MEDIA_TYPES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "jsonl": "application/jsonl",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_ADVICE = "Label it with `unspoken predict`, which takes files of any size."


class Upload(Source):
    """Its `path` is the name that the user gave. Only the ending of that is used, and never shown or sent back."""

    def __str__(self) -> str:
        return "The file"


def label_file(data: bytes | bytearray, upload: Upload, classifier: Classifier, limits: Limits) -> Response:
    if not upload.encoding.isprintable():  # no command line can hold a NUL, so the reader does not expect one
        raise HTTPException(422, "That is not the name of an encoding.")
    ending = suffix_of(upload.path)
    with tempfile.TemporaryDirectory(prefix="unspoken-") as folder:
        path = Path(folder, "upload" + (ending if re.fullmatch(r"\.[a-z]{1,8}", ending) else ""))
        path.write_bytes(data)
        source = replace(upload, path=path)
        _require_small(_unpacked_bytes(source, limits.unpacked_bytes), limits)
        with open_table(source) as whole:
            table = replace(whole, batches=lambda: _bounded(whole, limits))
            labelling = Labelling(table, classifier.labels, classifier.predict_columns)
            format: Format = "tsv" if (table.format, ending) == ("csv", ".tsv") else table.format
            output = io.BytesIO()
            write_table(output, table, Extra(labelling.types, labelling.cells), format)
    totals = labelling.totals
    notes = list(totals.notes)
    if totals.other_script:
        notes.append(f"Texts that are 'unsure' for being in another script: {totals.other_script:,}.")
    headers = {
        "Content-Disposition": f'attachment; filename="labelled.{format}"',
        "Unspoken-Rows": str(totals.rows),
        "Unspoken-Notes": quote(" ".join(notes)[:1000]),
    }
    return Response(output.getvalue(), headers=headers, media_type=MEDIA_TYPES[format])


def _unpacked_bytes(source: Source, most: int) -> int:
    """Found without holding them. What is wrong with a damaged file is left for its reader to say."""
    with open_bytes(source) as file:
        size = 0
        while size <= most and (chunk := file.read(MEGABYTE)):
            size += len(chunk)
        try:
            if size <= most and starts_with(file, b"PK"):
                return sum(entry.file_size for entry in zipfile.ZipFile(file).infolist())
            if size <= most and starts_with(file, b"PAR1"):
                metadata = pq.read_metadata(file)
                return sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
        except (zipfile.BadZipFile, pa.ArrowException, OSError, ValueError, NotImplementedError):
            pass
    return size


def _bounded(table: Table, limits: Limits) -> Iterator[Batch]:
    """Excel and Parquet store a repeated cell once, so a small file can still hold a huge table."""
    rows = size = 0
    for batch in table.batches():
        if (rows := rows + len(batch.numbers)) > limits.file_rows:
            raise HTTPException(413, f"The file has more than {limits.file_rows:,} rows. {_ADVICE}")
        size += sum(len(str(cell or "")) + 1 for column in batch.columns for cell in column)
        _require_small(size, limits)
        yield batch


def _require_small(size: int, limits: Limits) -> None:
    if size > limits.unpacked_bytes:
        raise HTTPException(413, f"The file unpacks to more than {limits.unpacked_bytes / MEGABYTE:g} MB. {_ADVICE}")
