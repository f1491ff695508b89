resource "e2b_sandbox" "worker" {
  template = "base"
}

data "e2b_sandbox_metrics" "worker" {
  sandbox_id = e2b_sandbox.worker.id
}

# latest is null until E2B has taken a sample.
output "memory_used_bytes" {
  value = try(data.e2b_sandbox_metrics.worker.latest.memory_used_bytes, null)
}
