variable "name" {
  description = "The name of each resource."
  type        = string
  default     = "querent"
}

variable "image" {
  description = "The image built from the Dockerfile, by digest or by a tag that does not move."
  type        = string
}

variable "architecture" {
  description = "The image's: X86_64 or ARM64."
  type        = string
  default     = "X86_64"
}

variable "domain" {
  description = "The host name that people will use. Point it at the output load_balancer."
  type        = string
}

variable "certificate_arn" {
  description = "An ACM certificate for that name."
  type        = string
}

variable "allowed_cidrs" {
  description = "The IPv4 ranges that may reach the load balancer."
  type        = list(string)
}

variable "vpc_id" {
  description = "The VPC of the subnets."
  type        = string
}

variable "public_subnet_ids" {
  description = "For the load balancer, in two zones or more."
  type        = list(string)
}

variable "private_subnet_ids" {
  description = "For the tasks and the database, in two zones or more, with a way out such as a NAT gateway."
  type        = list(string)
}

variable "database_ca_pem" {
  description = "The text of RDS's certificate bundle for this region. The global one is too large for a task definition."
  type        = string

  validation {
    condition     = strcontains(var.database_ca_pem, "BEGIN CERTIFICATE") && length(var.database_ca_pem) < 20000
    error_message = "Give the text of REGION-bundle.pem."
  }
}

variable "database_class" {
  description = "The RDS instance class."
  type        = string
  default     = "db.t4g.small"
}

variable "database_password_version" {
  description = "Raise it to give the database a new password, and restart the tasks with it."
  type        = number
  default     = 1
}

variable "deletion_protection" {
  description = "Whether the database refuses to be destroyed."
  type        = bool
  default     = true
}

variable "environment" {
  description = "Variables that are not secret, such as QUERENT_MODEL."
  type        = map(string)
  default     = {}
}

variable "secret_arns" {
  description = "Variables to read from Secrets Manager, each with its secret's ARN."
  type        = map(string)

  validation {
    condition     = contains(keys(var.secret_arns), "QUERENT_STORE_KEY")
    error_message = "The replicas need one QUERENT_STORE_KEY. Make a secret from `openssl rand -hex 32`."
  }
}

variable "first_admin" {
  description = "A user to add before the server starts, and the secret that holds the password. Unset it afterwards."
  type        = object({ name = string, password_arn = string })
  default     = null
}

variable "replicas" {
  description = "The number of tasks."
  type        = number
  default     = 2
}

variable "cpu" {
  description = "For each task, where 1024 is one core. The default suits a hosted model."
  type        = number
  default     = 1024
}

variable "memory" {
  description = "For each task, in MiB."
  type        = number
  default     = 2048
}
