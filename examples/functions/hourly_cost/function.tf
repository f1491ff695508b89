# Twenty sandboxes of 2 vCPUs and 4 GiB, for eight hours.
output "usd_per_day" {
  value = 20 * 8 * provider::e2b::hourly_cost(2, 4096)
}
