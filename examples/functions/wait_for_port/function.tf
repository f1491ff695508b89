resource "e2b_template" "files" {
  name       = "files"
  from_image = "python:3.12"
  start_cmd  = "python -m http.server 8000"
  ready_cmd  = provider::e2b::wait_for_port(8000)
}
