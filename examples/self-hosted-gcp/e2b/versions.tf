terraform {
  required_version = ">= 1.11"
  required_providers {
    e2b = { source = "e2b-tf/e2b" }
  }
}
