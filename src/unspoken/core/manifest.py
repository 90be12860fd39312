"""The file in which a model folder describes itself."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from unspoken.core.errors import UnspokenError

FORMAT_VERSION = 1
MANIFEST_FILE = "manifest.json"


class TextSettings(msgspec.Struct, frozen=True, kw_only=True):
    """How a model wants its texts."""

    template: str = "I am [#TRIGGERWORD#] because {text}"  # gives plain text its blank
    max_pieces: Annotated[int, msgspec.Meta(ge=24)] = 128  # longer texts are scored in windows
    mask_piece: int = 0  # the id that stands at the blank
    spell_emoji: bool = False
    latin_only: bool = False  # texts mostly in another script are `unsure`
    never_at_blank: tuple[str, ...] = ()  # labels that a given blank rules out


class Base(msgspec.Struct, frozen=True):
    """The pretrained model that training started from."""

    name: str
    revision: str | None = None


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    kind: Literal["cloze", "iiidyt", "ensemble"]
    labels: Annotated[tuple[str, ...], msgspec.Meta(min_length=2)]
    text: TextSettings = TextSettings()
    temperature: Annotated[float, msgspec.Meta(gt=0)] = 1.0  # logits are divided by it
    base: Base | None = None
    recipe: dict[str, Any] = {}
    scores: dict[str, float] = {}
    data: tuple[str, ...] = ()  # a line for each source of training data, with its terms


class _Version(msgspec.Struct):
    format_version: int


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    if not path.is_file():
        raise UnspokenError(f"{folder} is not a model folder: it has no {MANIFEST_FILE}.")
    content = path.read_bytes()
    try:
        version = msgspec.json.decode(content, type=_Version).format_version
        if version > FORMAT_VERSION:
            raise UnspokenError(
                f"{folder} has format version {version}, newer than this unspoken reads ({FORMAT_VERSION}). "
                "Upgrade unspoken."
            )
        return msgspec.json.decode(content, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UnspokenError(f"The model folder {folder} is damaged: {MANIFEST_FILE}: {error}.") from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
