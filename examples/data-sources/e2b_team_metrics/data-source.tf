data "e2b_team_metrics" "last_day" {
  start = timeadd(plantimestamp(), "-24h")
}

check "headroom" {
  assert {
    condition     = data.e2b_team_metrics.last_day.max_concurrent_sandboxes < 18
    error_message = "The team came close to its limit of 20 running sandboxes."
  }
}
