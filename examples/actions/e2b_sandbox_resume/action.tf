resource "e2b_sandbox" "workbench" {
  template        = "base"
  timeout_seconds = 1800
}

# terraform apply -invoke=action.e2b_sandbox_resume.workbench
action "e2b_sandbox_resume" "workbench" {
  config {
    sandbox_id      = e2b_sandbox.workbench.id
    timeout_seconds = e2b_sandbox.workbench.timeout_seconds
  }
}
