"""Prints the basal area of trees, given their diameters in inches."""

import math
import os
import sys

area = sum(math.pi * (float(diameter) / 24) ** 2 for diameter in sys.argv[1:])
print(round(area, int(os.environ["CRUISE_DECIMALS"])), "square feet")
