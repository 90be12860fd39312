"""A folder of tables, labelled file by file into a folder of the same shape."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from unspoken.core.errors import UnspokenError
from unspoken.core.folders import require_free
from unspoken.tables.journal import Predict
from unspoken.tables.labelling import Labelling, Totals
from unspoken.tables.output import beside, only_writer
from unspoken.tables.read import open_table
from unspoken.tables.source import Source, suffix_of
from unspoken.tables.table import Format
from unspoken.tables.write import FORMATS, format_of

Model = tuple[Sequence[str], Predict]  # its labels, and the way to ask it
OpenModel = Callable[[], Model]

_SUFFIXES = [suffix for suffix, format in FORMATS.items() if format != "labels"]


@dataclass(frozen=True)
class Part:
    """One file's work. Doing it again, after a crash, gives the same file."""

    source: Source
    out: Path
    journal: Path
    job: str


def label_part(part: Part, model: Model) -> Totals:
    with open_table(part.source) as table:
        labelling = Labelling(table, *model)
        labelling.write(part.out, format_of(part.out), part.job, journal_file=part.journal)
    return labelling.totals


@contextmanager
def folder_parts(source: Source, out: Path, format: Format | None, job: str) -> Iterator[tuple[list[Part], Totals]]:
    """Yield the work to do. `out` appears when the block ends well; until then, the journals stay beside it."""
    folder, target = Path(source.path).resolve(), out.resolve()
    if target.is_relative_to(folder):
        raise UnspokenError(f"{out} is inside the input folder. Choose another output.")
    require_free(out)
    names, left_out = _table_files(folder)
    if not names:
        raise UnspokenError(f"{source} has no file that ends in one of {', '.join(_SUFFIXES)}.")
    format = format or FORMATS.get(suffix_of(out))
    outputs = [
        name.with_name(name.name.removesuffix(".gz")).with_suffix(f".{format}") if format else name for name in names
    ]
    if len(set(outputs)) < len(names):
        raise UnspokenError(f"Files in {source} differ only in their endings, so they cannot all become {format}.")

    work = beside(target, "parts")
    work.mkdir(parents=True, exist_ok=True)
    with only_writer(target):
        shutil.rmtree(work / "out", ignore_errors=True)
        parts = [
            Part(replace(source, path=folder / name), work / "out" / output, work / "progress" / name, job)
            for name, output in zip(names, outputs, strict=True)
        ]
        for part in parts:
            part.out.parent.mkdir(parents=True, exist_ok=True)
            part.journal.parent.mkdir(parents=True, exist_ok=True)
        notes = (
            (f"Left out files that are empty or not tables: {len(left_out):,}, such as {left_out[0]}.",)
            if left_out
            else ()
        )
        try:
            yield parts, Totals(notes=notes)
            if target.exists():
                target.rmdir()
            (work / "out").rename(target)
        finally:
            if not (work / "out").exists() or not any(part.journal.exists() for part in parts):
                shutil.rmtree(work)


def _table_files(folder: Path) -> tuple[list[Path], list[Path]]:
    """Names that start with . or _ are bookkeeping, such as Spark's _SUCCESS."""
    everything = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    visible = [name for name in everything if not any(part.startswith((".", "_")) for part in name.parts)]
    tables = [name for name in visible if suffix_of(name) in _SUFFIXES and (folder / name).stat().st_size]
    return tables, sorted({*visible} - {*tables})
