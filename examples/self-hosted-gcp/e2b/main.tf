locals {
  # The hosts that gcsfuse needs.
  allow_out = ["storage.googleapis.com", "oauth2.googleapis.com"]
}

resource "e2b_template" "agent" {
  name       = "gcp-agent"
  from_image = var.image
  context    = "${path.module}/scripts"

  registry_auth { gcp_service_account_json_wo = var.registry_key_json }

  step { apt = ["ca-certificates", "curl", "fuse3"] }
  step {
    copy        = "*"
    destination = "/usr/local/bin/"
    owner       = "root"
    mode        = "0755"
  }
  step {
    run  = "install-gcsfuse"
    user = "root"
  }

  verify = ["gcsfuse --version"]
}

# The sandbox mounts the bucket after it starts, so that the key is not stored in the template.
resource "e2b_sandbox" "agent" {
  template       = e2b_template.agent.reference
  env_wo         = { GCS_KEY_JSON = var.bucket_key_json }
  env_wo_version = var.bucket_key_version
  env            = { GCS_BUCKET = var.bucket }
  setup_commands = ["mount-bucket /mnt/data"]

  network {
    allow_out            = local.allow_out
    allow_public_traffic = false
  }

  lifecycle { create_before_destroy = true }
}

resource "e2b_team_settings" "this" {
  sandbox_policy {
    name                = "gcp-agent"
    enforcement         = "repair"
    max_timeout_seconds = 1800

    match { templates = [e2b_template.agent.id] }
    network {
      allow_out            = local.allow_out
      allow_public_traffic = false
    }
  }
}
