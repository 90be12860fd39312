"""A whole model folder from a shipped adapter and its downloaded base, made once and cached."""

import hashlib
import json
import logging
import shutil
from pathlib import Path

from unspoken.core.errors import UnspokenError, first_line
from unspoken.core.folders import cache_folder, new_folder
from unspoken.core.manifest import MANIFEST_FILE, read_manifest

log = logging.getLogger(__name__)


def assembled(parts: Path) -> Path:
    """The cached folder for the adapter in `parts`. Once it exists, nothing here touches the network."""
    folder = cache_folder() / "models" / f"{parts.name}-{_digest(parts / MANIFEST_FILE)}"
    if not folder.exists():
        from filelock import FileLock

        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                for abandoned in folder.parent.glob(f".{folder.name}.*.draft"):
                    shutil.rmtree(abandoned)
                assemble(parts, folder)
    return folder


def assemble(parts: Path, target: Path) -> None:
    from safetensors.numpy import load_file

    from unspoken.runtime.adapter import ADAPTER_FILE, merge
    from unspoken.runtime.graph import SPANS_FILE, write_graphs
    from unspoken.runtime.windows import TOKENIZER_FILE

    manifest = read_manifest(parts)
    assert manifest.base is not None
    log.info(f"Assembling '{parts.name}' from {manifest.base.name}, which is downloaded once.")
    config, tokenizer, weights = (
        _fetch(manifest.base.name, manifest.base.revision, name)
        for name in ("config.json", TOKENIZER_FILE, "model.safetensors")
    )
    base = {f"encoder.{name}": weight for name, weight in load_file(weights).items()}
    with new_folder(target) as folder:
        for path in parts.iterdir():
            shutil.copyfile(path, folder / path.name)
        shutil.copyfile(tokenizer, folder / TOKENIZER_FILE)
        merged = merge(base, load_file(parts / ADAPTER_FILE))
        spans = load_file(parts / SPANS_FILE)
        write_graphs(folder, json.loads(config.read_bytes()), merged, spans, manifest.recipe.get("blank_layers", 1))


def _fetch(base: str, revision: str | None, name: str) -> Path:
    from huggingface_hub import hf_hub_download

    if Path(base).is_absolute():
        return Path(base) / name
    try:
        return Path(hf_hub_download(base, name, revision=revision))
    except Exception as error:  # the hub's own errors, and those of whichever HTTP client it uses
        raise UnspokenError(
            f"Cannot download {base} ({first_line(error)[:120]}). For an offline machine, run "
            "'unspoken download --out DIR' on another one, copy DIR over, and use --model DIR."
        ) from error


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
