resource "e2b_template" "warmed" {
  name       = "warmed"
  from_image = "python:3.12"
  start_cmd  = "python -m compileall -q /usr/local/lib; touch /tmp/ready"
  ready_cmd  = provider::e2b::wait_for_file("/tmp/ready")
}
