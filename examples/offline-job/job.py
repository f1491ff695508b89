"""Prints the quadratic mean diameter of a stand."""

import json
import os

import numpy

diameters = numpy.array(json.loads(os.environ["DIAMETERS"]))
print(json.dumps({"qmd_inches": float(numpy.sqrt(numpy.mean(diameters**2)))}))
