resource "e2b_template" "site" {
  name       = "site"
  from_image = "python:3.12"
  start_cmd  = "python -m http.server 8000"
  ready_cmd  = provider::e2b::wait_for_url("http://localhost:8000/")
}
