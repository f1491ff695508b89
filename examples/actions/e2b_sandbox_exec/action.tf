resource "e2b_sandbox" "worker" {
  template = "base"
}

# To run it at any time: terraform apply -invoke=action.e2b_sandbox_exec.smoke_test
action "e2b_sandbox_exec" "smoke_test" {
  config {
    sandbox_id = e2b_sandbox.worker.id
    command    = "python3 --version && echo \"ready for $STAGE\""
    env        = { STAGE = "review" }

    timeouts {
      invoke = "2m"
    }
  }
}

# Runs the action for each new sandbox.
resource "terraform_data" "smoke_test" {
  triggers_replace = e2b_sandbox.worker.id

  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.e2b_sandbox_exec.smoke_test]
    }
  }
}
