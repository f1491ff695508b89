variable "template_id" {
  description = "ID of the template to adopt, from `e2b template list`."
  type        = string
}

data "e2b_template" "existing" {
  id = var.template_id
}

import {
  to = e2b_template.interpreter
  id = var.template_id
}

# E2B does not return what a template was built from, so the first apply builds it from this
# configuration. The ID stays the same, and `default` moves only once the new build has passed verify.
#
# This image is enough for commands.run("python ..."). The SDK's runCode needs E2B's
# interpreter server: for that, set from_template = "code-interpreter-v1" instead.
resource "e2b_template" "interpreter" {
  name       = data.e2b_template.existing.name
  from_image = "python:3.12-slim"
  cpu_count  = 2
  memory_mb  = 4096

  step { pip = ["matplotlib==3.10.0", "numpy==2.2.1", "pandas==2.2.3", "scikit-learn==1.6.0"] }
  step { env = { MPLBACKEND = "Agg" } }

  verify = ["python -c 'import matplotlib, numpy, pandas, sklearn'"]
}

output "reference" {
  description = "Pass it to Sandbox.create to start exactly this build."
  value       = e2b_template.interpreter.reference
}
