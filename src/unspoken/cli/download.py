"""`unspoken download`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from unspoken.cli.console import say
from unspoken.core.folders import new_folder, require_free
from unspoken.loading import SHIPPED_NAMES, find_folder


def download(
    model: Annotated[str, typer.Argument(help="'accurate' or 'fast'.")] = "accurate",
    out: Annotated[Path | None, typer.Option("--out", "-o", metavar="DIR", help="Also write it as a folder.")] = None,
) -> None:
    """Get a shipped model ready for use without a network, here or, with --out, on another machine."""
    if model not in SHIPPED_NAMES:
        raise typer.BadParameter("give 'accurate' or 'fast', and a folder with --out.", param_hint="MODEL")
    if out:
        require_free(out)
    folder = find_folder(model)
    if out:
        with new_folder(out) as draft:
            for path in folder.iterdir():
                shutil.copyfile(path, draft / path.name)
    say(f"Wrote {out}. Use it with --model {out}." if out else f"'{model}' is ready in {folder}.")
