"""All that we know of ELMo's published files: their names, their address, and what their contents mean."""

import json
import shutil
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

import h5py
import torch
from torch import Tensor

from unspoken.core.errors import UnspokenError, first_line
from unspoken.core.folders import cache_folder
from unspoken.networks.elmo import Elmo, ElmoShape
from unspoken.training.sharing import claim_missing

ADDRESS = "https://s3-us-west-2.amazonaws.com/allennlp/models/elmo/2x4096_512_2048cnn_2xhighway/"
_ENDINGS = ("options.json", "weights.hdf5")
PUBLISHED = [f"elmo_2x4096_512_2048cnn_2xhighway_{ending}" for ending in _ENDINGS]


def find_files(folder: Path) -> list[Path]:
    """The options file and the weights file."""
    found = [[path for path in folder.glob(f"*{ending}") if not path.name.startswith(".")] for ending in _ENDINGS]
    if any(len(paths) != 1 for paths in found):
        raise UnspokenError(f"{folder} must be a folder with one *options.json and one *weights.hdf5 of ELMo.")
    return [paths[0] for paths in found]


def download() -> Path:
    """The folder of the model that the paper used, which is fetched once."""
    folder = cache_folder() / "elmo"
    for target in claim_missing(folder / name for name in PUBLISHED):
        draft = target.with_suffix(".draft")
        try:
            with urlopen(ADDRESS + target.name, timeout=30) as response, draft.open("wb") as file:
                shutil.copyfileobj(response, file)
                if response.length:
                    raise OSError("the connection closed early")
            draft.replace(target)
        except (OSError, HTTPException) as error:
            raise UnspokenError(
                f"Cannot download ELMo ({first_line(error)}). Put {' and '.join(PUBLISHED)} from {ADDRESS} "
                f"into {folder}, or into any folder DIR and set embedder=elmo:DIR."
            ) from error
        finally:
            draft.unlink(missing_ok=True)
    return folder


def read_elmo(options: Path, weights: Path) -> Elmo:
    try:
        shape = _shape(options)
        with torch.device("meta"):
            elmo = Elmo(shape)
        with h5py.File(weights, "r") as file:
            elmo.load_state_dict({name: part.contiguous() for name, part in _weights(file, shape).items()}, assign=True)
    except (OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise UnspokenError(f"{options} and {weights.name} are not an ELMo model: {first_line(error)}") from error
    return elmo


def _shape(path: Path) -> ElmoShape:
    options = json.loads(path.read_bytes())
    cnn, lstm = options["char_cnn"], options["lstm"]
    if not lstm["use_skip_connections"] or cnn["activation"] not in ("relu", "tanh"):
        raise ValueError("it needs skip connections, and relu or tanh as its activation")
    return ElmoShape(
        character_width=cnn["embedding"]["dim"],
        filters=tuple((width, count) for width, count in cnn["filters"]),
        activation=cnn["activation"],
        highways=cnn["n_highway"],
        characters_a_token=cnn["max_characters_per_token"],
        width=lstm["projection_dim"],
        cell_width=lstm["dim"],
        layers=lstm["n_layers"],
        cell_clip=lstm["cell_clip"] or torch.inf,
        output_clip=lstm["proj_clip"] or torch.inf,
    )


def _weights(file: h5py.File, shape: ElmoShape) -> dict[str, Tensor]:
    def read(key: str) -> Tensor:
        """The file stores input by output, and a filter as 1 x width x input x output: torch's axes, reversed."""
        return torch.from_numpy(file[key][...].T).float()

    weights = {
        "tokens.characters.weight": read("char_embed").T,
        "tokens.projection.weight": read("CNN_proj/W_proj"),
        "tokens.projection.bias": read("CNN_proj/b_proj"),
    }
    for index in range(len(shape.filters)):
        weights[f"tokens.filters.{index}.weight"] = read(f"CNN/W_cnn_{index}")[..., 0]
        weights[f"tokens.filters.{index}.bias"] = read(f"CNN/b_cnn_{index}")
    for index in range(shape.highways):
        for ours, theirs in (("weight", "W"), ("bias", "b")):  # despite its name, "carry" gates the transformed branch
            parts = [read(f"CNN_high_{index}/{theirs}_{part}") for part in ("transform", "carry")]
            weights[f"tokens.highways.{index}.{ours}"] = torch.cat(parts)
    for index in range(2 * shape.layers):
        direction, layer = divmod(index, shape.layers)
        cell = f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"
        write, candidate, keep, show = read(f"{cell}/W_0").chunk(4)
        from_input, from_output = torch.cat([write, keep, show, candidate]).chunk(2, dim=1)
        write, candidate, keep, show = read(f"{cell}/B").chunk(4)
        weights |= {
            f"lstms.{index}.from_input.weight": from_input.contiguous(),
            f"lstms.{index}.from_input.bias": torch.cat([write, keep + 1, show, candidate]),  # TensorFlow adds the 1
            f"lstms.{index}.from_output.weight": from_output.contiguous(),
            f"lstms.{index}.projection.weight": read(f"{cell}/W_P_0"),
        }
    return weights
