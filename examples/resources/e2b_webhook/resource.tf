variable "signing_secret" {
  type      = string
  ephemeral = true
}

resource "e2b_webhook" "audit" {
  name   = "audit-trail"
  url    = "https://audit.example.com/e2b"
  events = ["sandbox.lifecycle.created", "sandbox.lifecycle.killed"]

  signature_secret_wo         = var.signing_secret
  signature_secret_wo_version = 1 # raise it to rotate the secret
}
