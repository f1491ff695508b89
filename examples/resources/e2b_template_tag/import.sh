# The template's name or ID, then the tag.
terraform import e2b_template_tag.prod burn-analyst:prod
