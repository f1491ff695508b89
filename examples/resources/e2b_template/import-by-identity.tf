import {
  to       = e2b_template.analyst
  identity = { id = "qk2ppodysbkw7q5d88wu" }
}
