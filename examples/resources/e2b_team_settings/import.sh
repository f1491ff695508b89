# The ID is always "team". E2B stores no policy, so the next apply records the configured one.
terraform import e2b_team_settings.this team
