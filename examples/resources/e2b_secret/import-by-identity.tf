import {
  to       = e2b_secret.github
  identity = { id = "sec_6er9z04cx58wz89wh0y9f9thfv" }
}
