"""Burn severity from the differenced normalised burn ratio (dNBR)."""

THRESHOLDS = [(0.66, "high"), (0.27, "moderate"), (0.10, "low")]


def severity(dnbr: float) -> str:
    return next((name for floor, name in THRESHOLDS if dnbr >= floor), "unburned")
