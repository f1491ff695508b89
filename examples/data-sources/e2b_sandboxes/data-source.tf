data "e2b_sandboxes" "production" {
  states   = ["running"]
  metadata = { env = "prod" }
}

output "hourly_cost_usd" {
  value = data.e2b_sandboxes.production.hourly_cost_usd
}
