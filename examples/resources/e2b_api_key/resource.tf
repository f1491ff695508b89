# The provider needs admin_token and team_id.
resource "e2b_api_key" "ci" {
  name = "ci"

  # To rotate: terraform apply -replace=e2b_api_key.ci
  lifecycle { create_before_destroy = true }
}

output "ci_api_key" {
  value     = e2b_api_key.ci.key
  sensitive = true
}
