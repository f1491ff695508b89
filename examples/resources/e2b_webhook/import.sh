# By name or by ID. The next apply writes signature_secret_wo.
terraform import e2b_webhook.audit audit-trail
