# By name or by ID.
terraform import e2b_snapshot.prepared prepared
