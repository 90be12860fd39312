"""Opening a pretrained transformers model by name or folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import transformers
from huggingface_hub import hf_hub_download

from unspoken.core.errors import UnspokenError, first_line
from unspoken.core.manifest import Base


@contextmanager
def opening(name: str) -> Iterator[None]:
    """Keep transformers quiet, and turn its failures into one line."""
    if not Path(name).is_dir() and (name.startswith((".", "/", "~")) or name.count("/") > 1):
        raise UnspokenError(f"There is no pretrained model in the folder {name}.")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        raise UnspokenError(f"Cannot open the pretrained model {name}: {first_line(error)}") from error


def base_of(name: str) -> Base:
    """How a manifest refers to a model: a folder by its full path, a published one by name and commit."""
    if Path(name).is_dir():
        return Base(str(Path(name).resolve()))
    with opening(name):
        return Base(name, Path(hf_hub_download(name, "config.json")).parent.name)  # .../snapshots/COMMIT/config.json
