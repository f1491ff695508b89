# terraform query -generate-config-out=templates.tf
list "e2b_template" "private" {
  provider = e2b
  limit    = 1000

  config {
    public = false
  }
}
