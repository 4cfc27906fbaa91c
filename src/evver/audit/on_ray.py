"""Judges an audit's chunks on Ray Data, with one model in each actor."""

import logging
import os
import site
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch

from evver.assessor import Assessor
from evver.audit.judge import judge_chunk
from evver.errors import EvverError
from evver.model.base import load_model
from evver.policy import Policy
from evver.sources.lookup import Sources
from evver.support.extras import needs

WAVE_CHARACTERS = 100_000_000
"""How much the driver hands over at a time. Actors start anew for each wave."""
_QUIET = {
    "RAY_BACKEND_LOG_LEVEL": "fatal",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_DATA_DISABLE_PROGRESS_BARS": "1",
}


class _Actor:
    def __init__(self, references: list[Any]) -> None:
        import ray

        [(model, tables, policy)] = ray.get(references)
        # The driver sends its own model and ratings, so the nodes need no shared disk.
        with tempfile.TemporaryDirectory(prefix="evver-") as folder:
            for name, data in model.items():
                Path(folder, name).write_bytes(data)
            loaded = load_model(folder, threads=1)
        self._assessor = Assessor(loaded, None if tables is None else Sources(tables))
        self._policy = policy

    def __call__(self, batch: dict[str, Any]) -> dict[str, Any]:
        return {"results": [judge_chunk(c, self._assessor, self._policy) for c in batch["chunk"]]}


def on_ray(chunks: Iterable[str], assessor: Assessor, policy: Policy) -> Iterator[str]:
    if assessor.model.device != "cpu":
        raise EvverError("--engine ray runs on CPUs; leave out --device")
    model = {path.name: path.read_bytes() for path in assessor.model.files}
    tables = assessor.sources.tables if assessor.sources else None
    with _cluster() as ray:
        # Held here and passed by reference, so that an actor that dies can be started again.
        settings = [ray.put((model, tables, policy))]
        for wave in _waves(chunks):
            actors = min(len(wave), max(1, int(ray.cluster_resources().get("CPU", 1))))
            data = ray.data.from_items([{"chunk": c} for c in wave], override_num_blocks=len(wave))
            judged = data.map_batches(
                _Actor,
                batch_size=1,
                fn_constructor_args=(settings,),
                compute=ray.data.ActorPoolStrategy(size=actors),
                num_cpus=1,
            )
            for batch in judged.iter_batches(batch_size=None, prefetch_batches=0):
                yield from batch["results"]


def _waves(chunks: Iterable[str]) -> Iterator[list[str]]:
    wave: list[str] = []
    size = 0
    for chunk in chunks:
        wave.append(chunk)
        if (size := size + len(chunk)) > WAVE_CHARACTERS:
            yield wave
            wave, size = [], 0
    if wave:
        yield wave


@contextmanager
def _cluster() -> Iterator[Any]:
    address = os.environ.get("RAY_ADDRESS") or "local"
    with (
        tempfile.TemporaryDirectory(prefix="evver-") as home,
        patch.dict(os.environ, _QUIET | (offline(Path(home)) if address == "local" else {})),
        redirect_stdout(sys.stderr),
    ):
        with needs("ray"):
            import ray
            import ray.data
        library: Any = ray
        try:
            library.init(
                address, include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR
            )
            logging.getLogger("ray.data").setLevel(logging.ERROR)
            yield library
        except (ConnectionError, library.exceptions.RayError) as error:
            cause = str(error).strip().splitlines()[-1:] or [type(error).__name__]
            raise EvverError(f"Ray at {address} failed: {cause[0]}. Run again to resume") from error
        finally:
            library.shutdown()


def offline(home: Path) -> dict[str, str]:
    """The environment in which a local Ray listens on loopback and calls nobody."""
    # Without this file Ray asks the clouds' metadata services where it runs, even with its usage
    # reports turned off.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": str(home),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }
