"""The measurements from which the page of benchmarks is made, a JSON file for each."""

import json
import re
from typing import Any

from common import ROOT

FOLDER = ROOT / "bench/results"


def store(name: str, results: dict[str, Any]) -> None:
    # A row or a list of numbers takes one line, so that a new measurement reads well as a diff.
    text = re.sub(r"[\[{][^\[\]{}]*[\]}]", lambda row: re.sub(r"\s*\n\s*", " ", row[0]),
                  json.dumps(results, indent=1))
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{name}.json").write_text(text + "\n")


def load(name: str) -> Any:
    return json.loads((FOLDER / f"{name}.json").read_text())
