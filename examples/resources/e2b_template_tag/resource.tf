resource "e2b_template" "analyst" {
  name       = "burn-analyst"
  from_image = "python:3.12"
  tags       = ["staging"]
}

# A pipeline that only promotes takes the template's name, and the build's ID
# from a variable or from the e2b_template data source.
resource "e2b_template_tag" "prod" {
  template = e2b_template.analyst.id
  tag      = "prod"
  build_id = e2b_template.analyst.build_id
}
