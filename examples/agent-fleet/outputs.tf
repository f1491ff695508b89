output "sandbox_ids" {
  description = "Each agent's sandbox, for Sandbox.connect."
  value       = { for name, sandbox in e2b_sandbox.agent : name => sandbox.id }
}

output "envs" {
  description = "Each agent's template ENV. Pass it to Sandbox.create, because E2B does not give it to a sandbox's commands."
  value       = { for name, template in e2b_template.agent : name => template.env }
  sensitive   = true
}
