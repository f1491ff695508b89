"""Finds citations of the Code of Federal Regulations in a document."""

import re


def citations(text: str) -> list[str]:
    return sorted(set(re.findall(r"\d+ CFR \d+(?:\.\d+)?", text)))
