variable "github_token" {
  type      = string
  ephemeral = true
}

resource "e2b_secret" "github" {
  name             = "github-token"
  value_wo         = var.github_token
  value_wo_version = 1 # raise it to rotate the token
  metadata         = { owner = "platform" }
}

# E2B adds the header after the request leaves the sandbox, so the agent never holds the token.
resource "e2b_sandbox" "agent" {
  template = "base"

  network {
    allow_out = ["api.github.com"]
    request_headers = {
      "api.github.com" = { Authorization = "Bearer ${e2b_secret.github.placeholder}" }
    }
  }
}
