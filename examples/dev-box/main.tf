variable "repository" {
  description = "Public repository to clone into the box."
  type        = string
  default     = "https://github.com/e2b-dev/E2B.git"
}

variable "hours_per_month" {
  description = "Hours that the box is expected to run. A paused box is not billed."
  type        = number
  default     = 160
}

resource "e2b_template" "dev" {
  name       = "dev-box"
  from_image = "node:22"
  cpu_count  = 2
  memory_mb  = 2048

  step {
    git         = var.repository
    destination = "/home/user/project"
  }
  step { workdir = "/home/user/project" }
}

resource "e2b_sandbox" "dev" {
  template        = e2b_template.dev.reference
  timeout_seconds = 1800
  on_timeout      = "pause"
  auto_resume     = true

  network {
    allow_out            = ["github.com", "*.github.com", "*.githubusercontent.com", "*.npmjs.org"]
    allow_public_traffic = false
  }

  lifecycle {
    # Keep the sandbox and its files when the template is rebuilt. Use -replace to move to a new build.
    ignore_changes = [template]
  }
}

output "sandbox_id" {
  value = e2b_sandbox.dev.id
}

output "traffic_access_token" {
  description = "Send it as the e2b-traffic-access-token header to reach the box's ports."
  value       = e2b_sandbox.dev.traffic_access_token
  sensitive   = true
}

output "monthly_cost_usd" {
  description = "An estimate from list prices."
  value       = format("%.2f", provider::e2b::hourly_cost(e2b_template.dev.cpu_count, e2b_template.dev.memory_mb) * var.hours_per_month)
}
