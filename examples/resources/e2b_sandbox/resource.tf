resource "e2b_template" "analyst" {
  name       = "burn-analyst"
  from_image = "python:3.12"
}

resource "e2b_sandbox" "analyst" {
  template = e2b_template.analyst.reference
  env      = e2b_template.analyst.env
  metadata = { agent = "burn-analyst" }
  files    = { "/etc/job.json" = jsonencode({ fire = "creek" }) }

  network {
    allow_out            = ["github.com", "*.github.com", "192.0.2.0/24"]
    allow_public_traffic = false
  }

  # Without this, Terraform kills the sandbox before its template's rebuild has succeeded.
  lifecycle { create_before_destroy = true }
}
