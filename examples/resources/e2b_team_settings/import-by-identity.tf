import {
  to       = e2b_team_settings.this
  identity = { id = "team" }
}
