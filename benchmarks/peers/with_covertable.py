"""Prints covertable's array for a PICT model, after a second of its own optimizer: `with_covertable.py FILE T`."""

import sys
from pathlib import Path

from covertable.pict import PictModel


def main() -> None:
    model = PictModel(Path(sys.argv[1]).read_text())
    rows = model.make(strength=int(sys.argv[2]))
    controller = model._controller  # the one way to optimize under a model's constraints
    print(*model.parameters, sep="\t")
    for row in controller.optimize(rows):
        print(*(row[name] for name in model.parameters), sep="\t")


if __name__ == "__main__":
    main()
