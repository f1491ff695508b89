data "e2b_template" "staging" {
  name = "burn-analyst"
  tag  = "staging"
}

output "staging_build" {
  value = data.e2b_template.staging.reference
}
