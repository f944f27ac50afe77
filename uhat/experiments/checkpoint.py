"""The jobs of an experiment that have ended, kept in a file so that it can resume."""

from __future__ import annotations

import hashlib
import json
import os

from automata.reading.json_document import parse_json
from automata.support.errors import InputError, Place
from automata.support.source import Source
from automata.support.writing import require_writable, write_file
from uhat.experiments.settings import show_setting
from uhat.experiments.tables import Row

_HINT = "choose another folder, or delete this file to start again"


class Checkpoint:
    """`settings` is whatever the results depend on but the seed. A file with others is refused."""

    def __init__(self, path: str, settings: Row) -> None:
        require_writable(path)
        self._path, self._settings = path, json.loads(json.dumps(settings))
        self._runs: list[Row] = self._read() if os.path.exists(path) else []

    def rows(self, job: Row, seed: int) -> list[Row] | None:
        return next((run["rows"] for run in self._runs if (run["job"], run["seed"]) == (job, seed)), None)

    def add(self, job: Row, seed: int, rows: list[Row]) -> None:
        self._runs.append({"job": job, "seed": seed, "rows": rows})
        document = {"format": "experiment", "version": 1, "settings": self._settings, "runs": self._runs}
        document["checksum"] = _checksum(self._settings, self._runs)
        write_file(self._path, json.dumps(document) + "\n")

    def _read(self) -> list[Row]:
        document = parse_json(Source.of_file(self._path))
        document.member("format").choice(["experiment"])
        document.require_version(1)
        # The checked document keeps numbers as text, and measurements are floats.
        stored = json.loads(document.source.text)
        if document.member("checksum").text() != _checksum(stored.get("settings"), stored.get("runs")):
            raise InputError("these results were changed after they were stored", _HINT, Place(self._path))
        for name, value in self._settings.items():
            if (before := stored["settings"].get(name)) != value:
                raise InputError(
                    f"these results have {name}={show_setting(before)}, not {show_setting(value)}",
                    _HINT,
                    Place(self._path),
                )
        runs: list[Row] = stored["runs"]
        return runs


def _checksum(settings: object, runs: object) -> str:
    return hashlib.sha256(json.dumps([settings, runs], sort_keys=True).encode()).hexdigest()[:16]
