# terraform query -generate-config-out=sandboxes.tf
list "e2b_sandbox" "production" {
  provider = e2b
  limit    = 1000

  config {
    states   = ["running"]
    metadata = { env = "prod" }
  }
}
