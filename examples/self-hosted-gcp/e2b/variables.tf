variable "image" {
  description = "Debian-based image in Artifact Registry."
  type        = string
}

variable "bucket" {
  description = "GCS bucket to mount at /mnt/data."
  type        = string
}

variable "registry_key_json" {
  description = "Key of a service account that can read the image."
  type        = string
  ephemeral   = true
}

variable "bucket_key_json" {
  description = "Key of a service account that can use the bucket and nothing else, since code in the sandbox can read it."
  type        = string
  ephemeral   = true
}

variable "bucket_key_version" {
  description = "Raise it after rotating the bucket key, to start a sandbox with the new one."
  type        = number
  default     = 1
}
