resource "e2b_sandbox" "workbench" {
  template = "base"
}

# terraform apply -invoke=action.e2b_sandbox_pause.workbench
action "e2b_sandbox_pause" "workbench" {
  config {
    sandbox_id = e2b_sandbox.workbench.id
  }
}
