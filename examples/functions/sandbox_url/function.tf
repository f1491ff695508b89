resource "e2b_sandbox" "preview" {
  template = "base"
}

# Outside E2B's cloud, add e2b_sandbox.preview.domain as a third argument.
output "preview_url" {
  value = provider::e2b::sandbox_url(e2b_sandbox.preview.id, 3000)
}
