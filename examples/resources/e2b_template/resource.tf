resource "e2b_template" "base" {
  name               = "python-base"
  dockerfile_content = <<-EOT
    FROM python:3.12-slim
    ENV AGENT_HOME=/opt/agent
    RUN pip install httpx
  EOT
}

resource "e2b_template" "analyst" {
  name          = "burn-analyst"
  from_template = e2b_template.base.reference
  base_env      = e2b_template.base.env

  step { apt = ["gdal-bin"] }
  step { pip = ["geopandas", "numpy>=1.26,<2"] }
  step {
    content     = jsonencode({ region = "sierra" })
    destination = "/opt/agent/settings.json"
  }

  start_cmd = "python -m http.server 8000"
  ready_cmd = provider::e2b::wait_for_port(8000)
  verify    = ["python -c 'import geopandas'"]

  memory_mb = 2048
  tags      = ["default", "v1"]
}
