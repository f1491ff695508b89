resource "e2b_template" "analyst" {
  name       = "burn-analyst"
  from_image = "python:3.12"
  tags       = ["staging"]
}

# In a pipeline that only promotes builds, set template to a name, and take build_id
# from a variable or from the e2b_template data source.
resource "e2b_template_tag" "prod" {
  template = e2b_template.analyst.id
  tag      = "prod"
  build_id = e2b_template.analyst.build_id
}
