import json
from importlib import import_module

import pytest

from uhat.cli.main import command_module, parse_command


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run a command in this process, which has already paid for loading PyTorch."""
    monkeypatch.chdir(tmp_path)

    def run(*argv):
        code = import_module(command_module(argv[0])).run(parse_command(list(argv)))
        printed = capsys.readouterr().out
        return code, json.loads(printed) if "--json" in argv else printed

    return run
