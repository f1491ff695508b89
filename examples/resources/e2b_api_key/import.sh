# By ID, or by a name that only this key has. E2B does not return the key itself.
terraform import e2b_api_key.ci ci
