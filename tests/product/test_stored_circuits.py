"""A stored certificate opens only while its SPECs compile to the same circuit, so circuits are pinned."""

import hashlib
import json

import pytest

import uhat
from automata.checking.certificates import write_certificate
from automata.checking.question import Question
from automata.circuit.invariant import StateSet
from automata.support.limits import Limits
from tests.campaigns.inputs import draw
from tests.conftest import ROOT

# By a file, or by the seed of a random input.
DIGESTS = json.loads((ROOT / "tests" / "samples" / "circuits.json").read_text())

pytestmark = pytest.mark.filterwarnings("ignore:.*empty word")


def digest(name):
    language = draw(int(name))[1].language if name.isdigit() else uhat.load(ROOT / name)
    question = Question("empty", (language,))
    circuit = question.circuit(Limits())
    stored = json.loads(write_certificate(question, circuit, StateSet(circuit.latches, (), 0)))["circuit"]
    return hashlib.sha256(stored.encode()).hexdigest()[:12]


@pytest.mark.parametrize("name", DIGESTS)
def test_the_circuit_is_the_one_in_stored_certificates(name):
    assert digest(name) == DIGESTS[name]
