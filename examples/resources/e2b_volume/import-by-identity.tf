import {
  to       = e2b_volume.surveys
  identity = { id = "3e5c9667-3bbb-402d-9f38-ec4f79218cab" }
}
