"""From a model's name to its folder, and from a folder to the code for its kind."""

from pathlib import Path

from unspoken.core.errors import UnspokenError, needs_extra
from unspoken.core.folders import reading
from unspoken.core.manifest import read_manifest
from unspoken.core.model import Model

SHIPPED = Path(__file__).parent / "models"
SHIPPED_NAMES = ("fast", "accurate")


def find_folder(model: str | Path) -> Path:
    """A shipped model's name wins over a folder of that name, which is reached as `./fast`."""
    if model == "fast":
        return SHIPPED / "fast"
    if model == "accurate":
        from unspoken.runtime.assemble import assembled

        return assembled(SHIPPED / "accurate")
    if not Path(model).is_dir():
        raise UnspokenError(f"There is no model folder at {model}. Give 'fast', 'accurate' or a folder.")
    return Path(model)


def open_model(folder: Path, *, threads: int | None, device: str) -> Model:
    if device not in ("cpu", "cuda"):
        raise UnspokenError(f"The device must be 'cpu' or 'cuda', not {device!r}.")
    if threads is not None and threads < 1:
        raise UnspokenError(f"The number of threads must be at least 1, not {threads}.")
    manifest = read_manifest(folder)
    with reading(folder):
        match manifest.kind:
            case "cloze":
                from unspoken.runtime.cloze import ClozeModel

                return ClozeModel(folder, manifest, threads=threads, device=device)
            case "ensemble":
                from unspoken.runtime.ensemble import EnsembleModel

                return EnsembleModel(folder, manifest, lambda part: open_model(part, threads=threads, device=device))
            case "iiidyt":
                with needs_extra("train"):
                    from unspoken.training.iiidyt.model import IiidytModel

                    return IiidytModel(folder, manifest, threads=threads, device=device)
