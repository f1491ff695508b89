resource "e2b_volume" "surveys" {
  name = "surveys"
}

resource "e2b_sandbox" "analyst" {
  template      = "base"
  volume_mounts = { "/data" = e2b_volume.surveys.name }
}
