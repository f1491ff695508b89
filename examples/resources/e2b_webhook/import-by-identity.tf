import {
  to       = e2b_webhook.audit
  identity = { id = "7c1f0f5e-52b4-4f0b-9d0e-3a6c1d2b8e47" }
}
