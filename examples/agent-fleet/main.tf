resource "e2b_template" "base" {
  name       = "forest-base"
  dockerfile = "${path.module}/base/e2b.Dockerfile"
  build_args = { PYTHON = "3.12" }
}

resource "e2b_template" "agent" {
  for_each = local.agents

  name = each.key
  # The reference changes with each build, so rebuilding the base rebuilds every agent.
  from_template = e2b_template.base.reference
  base_env      = e2b_template.base.env
  context       = "${path.module}/agents/${each.key}"
  ignore        = ["**/__pycache__"]
  memory_mb     = each.value.memory_mb

  step { pip = each.value.pip }
  step {
    copy        = "tools"
    destination = "/opt/agent/tools"
  }
  step { env = { AGENT_NAME = each.key } }
}

resource "e2b_sandbox" "agent" {
  for_each = local.agents

  template        = e2b_template.agent[each.key].reference
  env             = e2b_template.agent[each.key].env
  metadata        = { agent = each.key, owner = "forestry" }
  timeout_seconds = 300
  on_timeout      = "pause"

  network {
    allow_out            = each.value.allow_out
    allow_public_traffic = false
  }

  # Keeps the old sandbox until its template's rebuild has succeeded.
  lifecycle { create_before_destroy = true }
}
