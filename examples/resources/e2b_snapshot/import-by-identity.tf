import {
  to       = e2b_snapshot.prepared
  identity = { id = "v1hqfk8k1raogosl3ycw" }
}
