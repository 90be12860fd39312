"""Recipes: every setting of a training run, typed, from a name or a TOML file plus overrides."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from unspoken.core.errors import UnspokenError
from unspoken.core.manifest import Manifest, TextSettings
from unspoken.text.blank import BLANK_PATTERN

Count = Annotated[int, Meta(ge=1)]
Size = Annotated[int, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0)]
Share = Annotated[float, Meta(ge=0, lt=1)]


class Recipe(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind"):
    """What the loop needs. Each kind of network adds its own settings, and may change these defaults."""

    epochs: Size | Literal["auto"] = "auto"  # auto: enough for 200 steps, but at most 10
    batch_size: Count = 32
    optimizer: Literal["adam", "sgd"] = "adam"
    learning_rate: Positive = 6e-4
    schedule: Literal["linear", "slanted", "plateau"] = "linear"
    weight_decay: Share = 0.01
    clip_norm: Annotated[float, Meta(ge=0)] = 1.0  # 0: no clipping
    mixed_precision: bool = True  # on CUDA, and on CPUs that have bfloat16
    keep_by: Literal["macro_f1", "accuracy"] = "macro_f1"
    train_share: Annotated[float, Meta(gt=0, le=1)] = 1.0
    dev_share: Annotated[float, Meta(gt=0, lt=1)] = 0.1  # where no dev rows are given
    template: str = TextSettings().template

    def __post_init__(self) -> None:
        if self.template.count("{text}") != 1 or len(BLANK_PATTERN.findall(self.template)) != 1:
            raise ValueError("the template needs {text} and [#TRIGGERWORD#], once each")


class Cloze(Recipe, frozen=True, kw_only=True, tag="cloze"):
    """A masked language model reads the label at the blank."""

    base: str = "FacebookAI/roberta-base"
    lora_rank: Size = 16  # 0: the layers themselves learn
    frozen_layers: Size = 0  # counted from the bottom
    blank_layers: Count = 1  # counted from the top; only the blank goes through them, which is faster
    dropout: Share = 0.0
    max_pieces: Annotated[int, Meta(ge=24)] = 128
    spell_emoji: bool = True
    weights: Literal["int8", "float32"] = "int8"  # of the exported graph


class Student(Cloze, frozen=True, kw_only=True, tag="student"):
    """The same network on a small encoder, all of whose layers learn."""

    base: str = "sentence-transformers/all-MiniLM-L6-v2"
    lora_rank: Size = 0
    epochs: Size | Literal["auto"] = 3
    batch_size: Count = 64
    learning_rate: Positive = 2e-4


class Iiidyt(Recipe, frozen=True, kw_only=True, tag="iiidyt"):
    """Frozen token features, a BiLSTM and pooling. The defaults are the paper's."""

    embedder: str = "elmo"  # the paper's model, downloaded; or elmo:DIR, vectors:FILE or transformer:NAME
    layers: tuple[int, ...] = ()  # of the embedder, averaged; 0 has no context, -1 is the top, and none means all
    standardize: bool = False  # each feature, by its mean and spread in training texts
    hidden: Count = 2048  # each way
    lstm_layers: Count = 1  # each above the first has a skip connection
    pos_dim: Size = 0
    pooling: Literal["max", "concat", "attention"] = "max"
    head: tuple[Count, ...] = (512,)
    word_dropout: Share = 0.5
    sentence_dropout: Share = 0.1
    hidden_dropout: Share = 0.5
    remove_emoji: bool = False
    remove_blank: bool = False
    short_placeholders: bool = False

    epochs: Size | Literal["auto"] = 10
    batch_size: Count = 64
    learning_rate: Positive = 1e-3
    schedule: Literal["linear", "slanted", "plateau"] = "slanted"
    weight_decay: Share = 0.0
    clip_norm: Annotated[float, Meta(ge=0)] = 0.0
    keep_by: Literal["macro_f1", "accuracy"] = "accuracy"

    def __post_init__(self) -> None:
        super().__post_init__()
        kind, _, place = self.embedder.partition(":")
        if self.embedder != "elmo" and not (place and kind in ("elmo", "vectors", "transformer")):
            raise ValueError("the embedder is elmo, elmo:DIR, vectors:FILE or transformer:NAME")
        if kind == "vectors" and self.layers:
            raise ValueError("word vectors have no layers to choose from, so set layers=[]")


KINDS: dict[str, type[Recipe]] = {"cloze": Cloze, "student": Student, "iiidyt": Iiidyt}


def load_recipe(recipe: str | Path, settings: Mapping[str, Any] | None = None) -> Recipe:
    """A built-in recipe, or a TOML file that names one as its `kind`, with `settings` on top."""
    if recipe in KINDS:
        values: dict[str, Any] = {"kind": recipe}
    elif Path(recipe).is_file():
        values = {"kind": "cloze"} | read_toml(Path(recipe))
    else:
        raise UnspokenError(f"There is no recipe {str(recipe)!r}. Give one of {', '.join(KINDS)}, or a TOML file.")
    values |= settings or {}
    kind = KINDS.get(str(values["kind"]))
    if kind is None:
        raise UnspokenError(f"A recipe's kind is one of {', '.join(KINDS)}, not {values['kind']!r}.")
    for key in values.keys() - {"kind", *kind.__struct_fields__}:
        near = difflib.get_close_matches(key, kind.__struct_fields__) or kind.__struct_fields__
        raise UnspokenError(f"The {values['kind']} recipe has no setting {key!r}. Try: {', '.join(near)}.")
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        raise UnspokenError(f"Bad recipe setting: {str(error).replace('$.', '')}.") from error


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UnspokenError(f"{path} is not valid TOML: {error}.") from error


def parse_settings(pairs: list[str]) -> dict[str, Any]:
    """`key=value` pairs. A value is read as TOML where it is TOML, so that strings need no quotes."""
    settings = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise UnspokenError(f"--set takes key=value, not {pair!r}.")
        try:
            settings[key.strip()] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            settings[key.strip()] = value
    return settings


def network_settings(manifest: Manifest) -> dict[str, Any]:
    """The settings that a run takes over when it goes on from a model: those of its network, not of its loop."""
    loop = {*Recipe.__struct_fields__, "seed"} - {"template"}
    settings = {key: value for key, value in manifest.recipe.items() if key not in loop}
    return settings | ({"base": manifest.base.name} if manifest.base and "base" in settings else {})
