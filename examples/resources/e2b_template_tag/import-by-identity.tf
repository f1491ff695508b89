import {
  to       = e2b_template_tag.prod
  identity = { id = "qk2ppodysbkw7q5d88wu:prod" }
}
