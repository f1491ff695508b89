"""Steepness of a trail segment."""


def grade_percent(rise_feet: float, run_feet: float) -> float:
    return 100 * rise_feet / run_feet
