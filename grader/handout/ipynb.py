"""Writing a notebook's file. nbformat would do it too, but can take a second to import."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def notebook_file(cells: Iterable[Mapping[str, Any]]) -> bytes:
    """Each cell has a `cell_type` and a `source`. The same cells always give the same bytes."""
    complete = [
        {
            "metadata": {},
            **cell,
            **({"execution_count": None, "outputs": []} if cell["cell_type"] == "code" else {}),
            "id": f"cell-{number}",
        }
        for number, cell in enumerate(cells, start=1)
    ]
    notebook = {"cells": complete, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    text = json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True)
    return f"{text}\n".encode(errors="replace")
