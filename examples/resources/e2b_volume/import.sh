# By name or by ID.
terraform import e2b_volume.surveys surveys
