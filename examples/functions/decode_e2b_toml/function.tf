locals {
  # Usually file("${path.module}/e2b.toml").
  legacy = provider::e2b::decode_e2b_toml(<<-TOML
    template_id   = "k1urqpinffy6bcost93w"
    template_name = "analyst"
    dockerfile    = "e2b.Dockerfile"
    memory_mb     = 2048
  TOML
  )
}

# Use this as the id of an import block.
output "template_id" {
  value = local.legacy.template_id
}

# Use these as arguments of an e2b_template. cpu_count is null here, so its default applies.
output "arguments" {
  value = {
    name       = local.legacy.name
    dockerfile = "${path.module}/${local.legacy.dockerfile}"
    cpu_count  = local.legacy.cpu_count
    memory_mb  = local.legacy.memory_mb
  }
}
