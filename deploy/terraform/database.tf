# Not the password that RDS can manage: it rotates, and a task reads its secrets only as it starts.
ephemeral "aws_secretsmanager_random_password" "database" {
  password_length     = 40
  exclude_punctuation = true
}

resource "aws_db_subnet_group" "this" {
  name       = var.name
  subnet_ids = var.private_subnet_ids
}

resource "aws_security_group" "database" {
  name   = "${var.name}-database"
  vpc_id = var.vpc_id

  ingress {
    protocol        = "tcp"
    from_port       = 5432
    to_port         = 5432
    security_groups = [aws_security_group.tasks.id]
  }
}

resource "aws_db_instance" "this" {
  identifier                = var.name
  engine                    = "postgres"
  engine_version            = "17"
  instance_class            = var.database_class
  db_name                   = "querent"
  username                  = "querent"
  password_wo               = ephemeral.aws_secretsmanager_random_password.database.random_password
  password_wo_version       = var.database_password_version
  db_subnet_group_name      = aws_db_subnet_group.this.name
  vpc_security_group_ids    = [aws_security_group.database.id]
  storage_type              = "gp3"
  storage_encrypted         = true
  allocated_storage         = 20
  max_allocated_storage     = 200
  backup_retention_period   = 7
  deletion_protection       = var.deletion_protection
  final_snapshot_identifier = "${var.name}-final"
}

resource "aws_secretsmanager_secret" "store" {
  name_prefix = "${var.name}-store-"
}

# A whole URL, since PGPASSWORD would also be sent to an admin's source that has no password.
resource "aws_secretsmanager_secret_version" "store" {
  secret_id = aws_secretsmanager_secret.store.id
  secret_string_wo = format(
    "postgres://querent:%s@%s/querent?sslmode=verify-full&sslrootcert=%s",
    ephemeral.aws_secretsmanager_random_password.database.random_password,
    aws_db_instance.this.endpoint,
    local.ca_file,
  )
  secret_string_wo_version = var.database_password_version

  lifecycle {
    replace_triggered_by = [aws_db_instance.this.id]
  }
}
