"""The file that keeps finished measurements, so that a rerun resumes."""

from __future__ import annotations

import hashlib
import json
import os
from dataclasses import astuple
from functools import cache
from pathlib import Path

from automata.reading.json_document import Json, parse_json
from automata.support.errors import InputError
from automata.support.notes import note
from automata.support.numbers import parse_integer
from automata.support.source import Source
from automata.support.writing import cache_folder, require_writable, write_file
from uhat.succinctness.blowup.cells import COLUMNS, Cell, CellKind
from uhat.succinctness.blowup.measures import CellJob, Outcome


class ResumeFile:
    """Outcomes by the content of their job. Those that other code measured are dropped.

    Without a `path` it lies in the user's cache, where trouble with it is only a note.
    """

    def __init__(self, family: str, path: str | None = None, *, fresh: bool = False) -> None:
        self._chosen = path is not None
        self._path: str | None = path if path is not None else _default_path(family)
        self._outcomes: dict[str, Outcome] = {}
        if self._path is None:
            note("there is no cache folder, so a rerun will start anew; choose a file with --resume")
            return
        if self._chosen:
            require_writable(self._path)
        try:
            code, outcomes = read_outcomes(self._path) if _has_content(self._path) else ("", {})
        except InputError as fault:
            if self._chosen:
                hint = "--resume takes a new file, or one that uhat blowup wrote"
                raise InputError(fault.problem, hint, fault.place) from None
            note(f"{self._path} is damaged, so all is measured anew")
        else:
            if code == code_fingerprint() and not fresh:
                self._outcomes = outcomes

    def get(self, job: CellJob) -> Outcome | None:
        return self._outcomes.get(_key(job, finished=True)) or self._outcomes.get(_key(job, finished=False))

    def put(self, job: CellJob, outcome: Outcome) -> None:
        self._outcomes[_key(job, finished=outcome.shortfall is None)] = outcome
        if self._path is None:
            return
        entries = {key: _to_json(outcome) for key, outcome in self._outcomes.items()}
        document = {"format": "blowup", "version": 1, "code": code_fingerprint(), "jobs": entries}
        try:
            write_file(self._path, json.dumps(document) + "\n")
        except InputError:
            if self._chosen:
                raise
            note(f"{self._path} cannot be written, so a rerun will start anew; choose a file with --resume")
            self._path = None


def read_outcomes(path: str) -> tuple[str, dict[str, Outcome]]:
    """The fingerprint of the code that wrote the file, and its outcomes by key."""
    document = parse_json(Source.of_file(path))
    document.member("format").choice(["blowup"])
    document.require_version(1)
    jobs = document.member("jobs").members()
    return document.member("code").text(), {key: _outcome(entry) for key, entry in jobs.items()}


@cache
def code_fingerprint() -> str:
    """Sizes depend on the translations, which may change while the version number stays."""
    digest, root = hashlib.sha256(), Path(__file__).parents[3]
    for package in ("automata", "ltl", "uhat"):
        for file in sorted((root / package).rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:32]


def _key(job: CellJob, *, finished: bool) -> str:
    """A job that a limit stopped is remembered for those limits only."""
    source, notation, parameters = job.member
    content = [source.text, notation, parameters, job.measure, None if finished else astuple(job.limits)]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]


def _default_path(family: str) -> str | None:
    folder, name = cache_folder(), f"blowup-{hashlib.sha256(os.fsencode(family)).hexdigest()[:12]}.json"
    return folder and os.path.join(folder, name)


def _has_content(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > 0


def _to_json(outcome: Outcome) -> dict[str, object]:
    cells = {column: {"value": cell.digits, "kind": cell.kind} for column, cell in outcome.cells.items()}
    return {"cells": cells, "seconds": outcome.seconds, "shortfall": outcome.shortfall}


def _outcome(entry: Json) -> Outcome:
    entry.member("cells").allow_only(*COLUMNS)
    cells = {column: _cell(cell) for column, cell in entry.member("cells").members().items()}
    shortfall, seconds = entry.member("shortfall"), entry.member("seconds")
    if not 0 <= seconds.rational() < 10**9:
        raise seconds.error("this is not a time in seconds")
    return Outcome(cells, float(seconds.rational()), None if shortfall.raw is None else shortfall.text())


def _cell(cell: Json) -> Cell:
    value, kind = cell.member("value"), CellKind(cell.member("kind").choice(list(CellKind)))
    if value.raw is not None and not (value.text().isascii() and value.text().isdigit()):
        raise value.error("expected a whole number")
    return Cell(None if value.raw is None else parse_integer(value.text()), kind)
