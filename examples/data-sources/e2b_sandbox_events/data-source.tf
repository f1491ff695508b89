data "e2b_sandbox_events" "kills" {
  types = ["sandbox.lifecycle.killed"]
  limit = 50
}

output "recent_kills" {
  value = [for event in data.e2b_sandbox_events.kills.events : "${event.timestamp} ${event.sandbox_id}"]
}
