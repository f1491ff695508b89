# By name or by ID. The next apply writes value_wo.
terraform import e2b_secret.github github-token
