# Querent on AWS: a Fargate service behind a load balancer, with its store in RDS. See docs/deploy.md.

terraform {
  # For write-only arguments, which keep the database's password out of the state.
  required_version = ">= 1.11"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.46"
    }
  }
}

output "load_balancer" {
  description = "The name at which to point var.domain."
  value       = aws_lb.this.dns_name
}

output "security_group_id" {
  description = "The tasks' group, for the databases that they query to let in."
  value       = aws_security_group.tasks.id
}
