variable "sandbox_id" {
  type = string
}

data "e2b_sandbox" "this" {
  id = var.sandbox_id
}

output "allowed" {
  value = data.e2b_sandbox.this.network.allow_out
}
