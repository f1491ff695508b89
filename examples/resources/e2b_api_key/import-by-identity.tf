import {
  to       = e2b_api_key.ci
  identity = { id = "dae95b07-7618-4364-9216-7370ddaeadb0" }
}
