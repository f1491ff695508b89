resource "e2b_template" "cache" {
  name       = "cache"
  from_image = "redis:7"
  start_cmd  = "redis-server"
  ready_cmd  = provider::e2b::wait_for_process("redis-server")
}
