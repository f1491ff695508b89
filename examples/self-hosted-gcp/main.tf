module "e2b" {
  source = "./e2b"

  image             = var.agent_image
  bucket            = var.bucket
  registry_key_json = ephemeral.google_secret_manager_secret_version.credential["e2b-registry-reader-key"].secret_data
  bucket_key_json   = ephemeral.google_secret_manager_secret_version.credential["e2b-bucket-user-key"].secret_data

  # Raise it after rotating the bucket key.
  bucket_key_version = 1
}

# The service calls Sandbox.create(E2B_TEMPLATE, JSON.parse(E2B_SANDBOX_OPTIONS)), with npm e2b 2.50:
# later releases need routes that a self-hosted server of August 2026 lacks. For the bucket, it passes
# GCS_BUCKET and GCS_KEY_JSON and runs `mount-bucket /mnt/data`, as the module's own sandbox does.
# A rebuild changes the reference, and so rolls out a new revision.
resource "google_cloud_run_v2_service" "agents" {
  name     = "agents"
  location = var.region

  template {
    service_account = var.service_account

    containers {
      image = var.service_image

      dynamic "env" {
        for_each = {
          E2B_API_URL         = data.google_secret_manager_secret_version.url["e2b-api-url"].secret_data
          E2B_SANDBOX_URL     = data.google_secret_manager_secret_version.url["e2b-sandbox-url"].secret_data
          E2B_TEMPLATE        = module.e2b.template_reference
          E2B_SANDBOX_OPTIONS = module.e2b.sdk_options
        }
        content {
          name  = env.key
          value = env.value
        }
      }

      env {
        name = "E2B_API_KEY"
        value_source {
          secret_key_ref {
            secret  = "e2b-api-key"
            version = "latest"
          }
        }
      }
    }
  }
}
