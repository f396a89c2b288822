"""A matplotlib backend whose show() writes the open figures into the work folder, for the notebook to show."""

import itertools

from matplotlib.backends.backend_agg import FigureCanvasAgg

FigureCanvas = FigureCanvasAgg
_numbers = itertools.count(1)


def show(*_args: object, **_options: object) -> None:
    from matplotlib import pyplot

    for number in pyplot.get_fignums():
        figure = pyplot.figure(number)
        figure.savefig(f"/work/figure-{next(_numbers)}.png", bbox_inches="tight")
    pyplot.close("all")
