"""A matplotlib backend whose show() writes the open figures into the work folder, from where the notebook shows them."""

import itertools
import os

from matplotlib.backends.backend_agg import FigureCanvasAgg

FigureCanvas = FigureCanvasAgg
_numbers = itertools.count(1)


def show(*_args: object, **_options: object) -> None:
    from matplotlib import pyplot

    for number in pyplot.get_fignums():
        figure = pyplot.figure(number)
        figure.savefig(os.path.join("/work", f"figure-{next(_numbers)}.png"), bbox_inches="tight")
    pyplot.close("all")
