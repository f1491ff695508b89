"""Basal area from diameter at breast height."""

import math


def basal_area_square_feet(dbh_inches: float) -> float:
    return math.pi * (dbh_inches / 24) ** 2
