data "e2b_snapshots" "newest" {
  limit = 10
}

output "snapshot_ids" {
  value = data.e2b_snapshots.newest.ids
}
