resource "e2b_sandbox" "worker" {
  template = "base"
}

data "e2b_sandbox_logs" "problems" {
  sandbox_id = e2b_sandbox.worker.id
  level      = "warn"
  limit      = 20
}

output "latest_problems" {
  value = data.e2b_sandbox_logs.problems.entries[*].message
}
