provider "google" {
  project = var.project
  region  = var.region
}

# The URLs are not secret. They cannot be ephemeral, because the Cloud Run service keeps them in state.
data "google_secret_manager_secret_version" "url" {
  for_each = toset(["e2b-api-url", "e2b-sandbox-url"])
  secret   = each.key
}

# Ephemeral, so that none of these reaches state or a saved plan.
ephemeral "google_secret_manager_secret_version" "credential" {
  for_each = toset(["e2b-api-key", "e2b-registry-reader-key", "e2b-bucket-user-key"])
  secret   = each.key
}

provider "e2b" {
  api_url     = data.google_secret_manager_secret_version.url["e2b-api-url"].secret_data
  sandbox_url = data.google_secret_manager_secret_version.url["e2b-sandbox-url"].secret_data
  api_key     = ephemeral.google_secret_manager_secret_version.credential["e2b-api-key"].secret_data
}
