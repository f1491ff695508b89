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

# For an import block's id.
output "template_id" {
  value = local.legacy.template_id
}

# For an e2b_template. cpu_count is null here, which gives the resource's default.
output "arguments" {
  value = {
    name       = local.legacy.name
    dockerfile = "${path.module}/${local.legacy.dockerfile}"
    cpu_count  = local.legacy.cpu_count
    memory_mb  = local.legacy.memory_mb
  }
}
