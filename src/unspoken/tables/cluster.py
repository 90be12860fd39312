"""The files of a folder, shared out among the workers of a Ray cluster."""

import logging
import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from unittest.mock import patch

from unspoken.core.errors import UnspokenError, first_line, needs_extra
from unspoken.tables.folder import OpenModel, Part, label_part
from unspoken.tables.labelling import Totals


class Worker:
    """Opens the model once. Rows never pass through Ray: a worker reads and writes its files itself."""

    def __init__(self, open_model: OpenModel) -> None:
        self._model = cache(open_model)

    def __call__(self, row: dict[str, bytes]) -> dict[str, bytes]:
        result: Totals | Exception
        try:
            result = label_part(pickle.loads(row["part"]), self._model())
        except (UnspokenError, OSError) as error:  # for the user to read as it is, with no remote traceback
            result = error
        return {"result": pickle.dumps(result)}


def label_on_ray(parts: list[Part], open_model: OpenModel, address: str, cpus: int, gpus: int) -> Iterator[Totals]:
    with _connected(address) as ray:
        resources = ray.cluster_resources()
        fit = int(min(resources.get("CPU", 0) // cpus, resources.get("GPU", 0) if gpus else len(parts), len(parts)))
        if not fit and address == "local":
            raise UnspokenError(f"A worker needs {cpus} CPUs and {gpus} GPUs, which is more than this machine has.")
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = False
        context.print_on_execution_start = False
        files = ray.data.from_items([{"part": pickle.dumps(part)} for part in parts], override_num_blocks=len(parts))
        pool = ray.data.ActorPoolStrategy(
            min_size=1, initial_size=max(fit, 1), max_size=len(parts), max_tasks_in_flight_per_actor=1
        )
        results = files.map(Worker, fn_constructor_args=(open_model,), compute=pool, num_cpus=cpus, num_gpus=gpus)
        try:
            for row in results.iter_rows():
                if isinstance(result := pickle.loads(row["result"]), Exception):
                    raise result
                yield result
        except ray.exceptions.RayError as error:
            raise UnspokenError(f"Ray gave up: {first_line(getattr(error, 'cause', error))}") from error


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    log_level = os.environ.get("RAY_BACKEND_LOG_LEVEL", "fatal")
    settings = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_BACKEND_LOG_LEVEL": log_level}
    if address == "local":
        settings["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # despite its name, this means loopback only
    with patch.dict(os.environ, settings):
        with needs_extra("ray"):
            import ray
            import ray.data

        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        try:
            if address == "local":
                _start_local(ray)
            else:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise UnspokenError(f"Could not reach Ray at {address}: {first_line(error)}") from error
        try:
            yield ray
        finally:
            ray.shutdown()


def _start_local(ray: Any) -> None:
    """Even with the dashboard and usage statistics off, Ray's API server asks cloud metadata addresses where it runs.

    Ray has no setting for that, so the server, which the job does not need, is kept from starting.
    Ray asks the same addresses about any TPU that it finds, so it is told that there is none.
    """
    with (
        patch("ray._private.node.Node.start_api_server"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # in case Ray was imported earlier
    ):
        ray.init(
            "local", include_dashboard=False, resources={"TPU": 0}, logging_level=logging.ERROR, log_to_driver=False
        )
