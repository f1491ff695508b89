data "e2b_templates" "all" {}

output "never_used" {
  value = [for template in data.e2b_templates.all.templates : template.name if template.spawn_count == 0]
}
