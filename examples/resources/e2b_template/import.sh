# By name or by ID.
terraform import e2b_template.analyst burn-analyst
