output "sandbox_ids" {
  description = "Each agent's sandbox, for Sandbox.connect."
  value       = { for name, sandbox in e2b_sandbox.agent : name => sandbox.id }
}
