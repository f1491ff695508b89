variable "base_image" {
  description = "An image with python3 and its venv module."
  type        = string
  default     = "python:3.12-slim"
}

# The stage "build" is built on E2B too, and again only when it changes.
resource "e2b_template" "cruise" {
  name          = "timber-cruise"
  dockerfile    = "${path.module}/app/Dockerfile"
  build_args    = { BASE_IMAGE = var.base_image }
  compatibility = "docker"

  verify = ["basal-area 12"]
}

output "reference" {
  description = "Launches exactly this build. Its commands run as agent, with the Dockerfile's ENV."
  value       = e2b_template.cruise.reference
}

output "images" {
  description = "The digest to which each image is pinned."
  value       = e2b_template.cruise.images
}
