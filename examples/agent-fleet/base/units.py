"""Conversions that every agent shares."""

SQUARE_FEET_PER_ACRE = 43_560


def square_feet_to_acres(area: float) -> float:
    return area / SQUARE_FEET_PER_ACRE
