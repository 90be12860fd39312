"""A study: a base recipe and its variants, from a TOML file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from unspoken.core.errors import UnspokenError
from unspoken.training.recipes import Recipe, load_recipe, read_toml

BASE = "base"
Name = Annotated[str, Meta(pattern=r"^\w[\w .+-]{0,79}\Z")]
Seeds = Annotated[list[Annotated[int, Meta(ge=0, lt=2**32)]], Meta(min_length=1)]


class _File(msgspec.Struct, forbid_unknown_fields=True):
    recipe: str = "iiidyt"
    seeds: Seeds = msgspec.field(default_factory=lambda: [0])
    base: dict[str, Any] = {}
    variants: dict[Name, dict[str, Any]] = {}
    grids: dict[Name, dict[str, Annotated[list[Any], Meta(min_length=1)]]] = {}


@dataclass(frozen=True)
class Variant:
    name: str
    settings: dict[str, Any]  # only what it changes in the base
    grid: str | None
    seeds: list[int]
    recipe: Recipe


def read_study(path: Path, settings: Mapping[str, Any]) -> list[Variant]:
    """The base, with `settings` on top, then the named variants, then every cell of every grid."""
    try:
        file = msgspec.convert(read_toml(path), _File)
    except msgspec.ValidationError as error:
        raise UnspokenError(f"{path} is not a study: {str(error).replace('$.', '')}.") from error
    base = {key: value for key, value in file.base.items() if key != "seeds"} | dict(settings)
    beside = path.parent / file.recipe
    variants: dict[str, Variant] = {}
    for name, grid, table in _tables(file):
        if name in variants:
            raise UnspokenError(f"{path} has two variants named {name!r}.")
        changes = {key: value for key, value in table.items() if key != "seeds"}
        try:
            seeds = msgspec.convert(table.get("seeds", file.seeds), Seeds)
            recipe = load_recipe(beside if beside.suffix == ".toml" else file.recipe, base | changes)
        except msgspec.ValidationError as error:
            raise UnspokenError(f"{path}, {name}: seeds must be a list of whole numbers from 0.") from error
        except UnspokenError as error:
            raise UnspokenError(f"{path}, {name}: {error}") from error
        variants[name] = Variant(name, changes, grid, list(dict.fromkeys(seeds)), recipe)
    return list(variants.values())


def _tables(file: _File) -> Iterator[tuple[str, str | None, dict[str, Any]]]:
    """Each variant's name, its grid, and its settings with any seeds of its own."""
    yield BASE, None, {"seeds": file.base.get("seeds", file.seeds)}
    for name, table in file.variants.items():
        yield name, None, table
    for grid, lists in file.grids.items():
        axes = {axis: values for axis, values in lists.items() if axis != "seeds"}
        for cell in product(*axes.values()):
            table = {key.strip(): value for axis, value in zip(axes, cell, strict=True) for key in axis.split("+")}
            varied = (str(value) for value, values in zip(cell, axes.values(), strict=True) if len(values) > 1)
            yield " ".join([grid, *varied]), grid, table | {"seeds": lists.get("seeds", file.seeds)}
