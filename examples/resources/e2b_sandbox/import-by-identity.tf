import {
  to       = e2b_sandbox.analyst
  identity = { id = "i6sx62fofs50t2dcj35yh" }
}
