ephemeral "e2b_sandbox" "scratch" {
  template = "base"
  metadata = { purpose = "integration-test" }

  network {
    allow_out            = ["pypi.org", "files.pythonhosted.org"]
    allow_public_traffic = false
  }
}

# Use these values in a provider block, a provisioner or a write-only argument.
locals {
  scratch_url   = provider::e2b::sandbox_url(ephemeral.e2b_sandbox.scratch.id, 8000)
  scratch_token = ephemeral.e2b_sandbox.scratch.traffic_access_token
}
