import shutil

import msgspec
import pytest
import torch
from safetensors.torch import load_file, save_file

import unspoken
from unspoken import UnspokenError
from unspoken.core.manifest import read_manifest, write_manifest
from unspoken.training.learner import carried_over


@pytest.fixture
def earlier(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "earlier")


def test_output_rows_are_matched_whatever_the_spelling():
    rows = carried_over(torch.zeros(3), ["Billing", "new", "sad"], torch.tensor([1, 2]), ["Sadness", "billing"])
    assert rows.tolist() == [2, 0, 1]


def test_a_damaged_adapter_gets_one_line(earlier, tiny_rows, tmp_path):
    (earlier / "adapter.safetensors").write_bytes(b"cut")
    with pytest.raises(UnspokenError, match="is damaged"):
        unspoken.train(*tiny_rows, tmp_path / "next", init=earlier)


def test_a_base_of_another_width_gets_one_line(earlier, tiny_rows, tmp_path):
    adapter = {name: weight.clone() for name, weight in load_file(earlier / "adapter.safetensors").items()}
    save_file(adapter | {"head.weight": torch.zeros(7, 64)}, earlier / "adapter.safetensors")
    with pytest.raises(UnspokenError, match="keep its base"):
        unspoken.train(*tiny_rows, tmp_path / "next", init=earlier)


def test_a_model_of_another_kind_gets_one_line(earlier, tiny_rows, tiny_settings, tmp_path):
    write_manifest(earlier, msgspec.structs.replace(read_manifest(earlier), kind="iiidyt"))
    with pytest.raises(UnspokenError, match="of the kind 'iiidyt'"):
        unspoken.train(*tiny_rows, tmp_path / "next", init=earlier, recipe="cloze", settings=tiny_settings)
