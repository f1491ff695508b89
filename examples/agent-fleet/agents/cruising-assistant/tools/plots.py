"""Layout of fixed-radius sample plots."""

import math

from units import SQUARE_FEET_PER_ACRE


def plot_radius_feet(acres: float) -> float:
    return math.sqrt(acres * SQUARE_FEET_PER_ACRE / math.pi)
