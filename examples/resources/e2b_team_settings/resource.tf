resource "e2b_team_settings" "this" {
  max_running_sandboxes = 20
  max_hourly_cost_usd   = 5

  # Warns of any sandbox in the team that has no owner or is too large.
  sandbox_policy {
    name              = "team"
    required_metadata = ["owner"]
    max_cpu_count     = 4
    max_memory_mb     = 4096
  }

  # Narrows the analysts' egress, and shortens their timeouts, on each apply.
  sandbox_policy {
    name                = "analysts"
    enforcement         = "repair"
    max_timeout_seconds = 3600

    match { metadata = { role = "analyst" } }
    network {
      allow_out            = ["*.usgs.gov"]
      allow_public_traffic = false
    }
  }
}

output "analyst_options" {
  description = "JSON for the JS SDK's Sandbox.create."
  value       = e2b_team_settings.this.sdk_options["analysts"]
}
