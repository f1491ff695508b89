variable "diameters_inches" {
  description = "The job's input. A change runs the job again."
  type        = list(number)
  default     = [12.5, 18, 21.2]
}

# The build can reach the internet, but the job cannot.
resource "e2b_template" "runner" {
  name       = "offline-job"
  from_image = "python:3.12-slim"
  context    = path.module

  step { pip = ["numpy==2.2.1"] }
  step {
    copy        = "job.py"
    destination = "/opt/job.py"
  }
}

# setup_commands run when an apply creates the sandbox, never during a plan or a destroy.
# A failed command fails the apply. Once E2B has killed the sandbox, the next apply runs the job again.
resource "e2b_sandbox" "job" {
  template        = e2b_template.runner.reference
  timeout_seconds = 600
  on_timeout      = "kill"

  env            = { DIAMETERS = jsonencode(var.diameters_inches) }
  setup_commands = ["python /opt/job.py > /home/user/result.json"]

  network {
    allow_internet_access = false
    allow_public_traffic  = false
  }
}

output "sandbox_id" {
  description = "Holds /home/user/result.json until it times out."
  value       = e2b_sandbox.job.id
}
