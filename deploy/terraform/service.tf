data "aws_region" "this" {}

locals {
  port = 8484

  # The system does not trust RDS's authorities, and ECS cannot put a file in a container.
  ca_file  = "/var/lib/querent/rds.pem"
  write_ca = "printenv DATABASE_CA_PEM > ${local.ca_file}"

  environment = merge(var.environment, {
    DATABASE_CA_PEM    = var.database_ca_pem
    QUERENT_PUBLIC_URL = "https://${var.domain}"
    # The balancer answers 502 if Querent closes an idle connection first.
    QUERENT_CLIENT_TIMEOUT = tostring(aws_lb.this.idle_timeout + 10)
  })
  secret_arns = merge(var.secret_arns, { QUERENT_STORE = aws_secretsmanager_secret.store.arn })
  secrets     = [for name, arn in local.secret_arns : { name = name, valueFrom = arn }]

  container = {
    image           = var.image
    entryPoint      = ["sh", "-c"]
    environment     = [for name, value in local.environment : { name = name, value = value }]
    linuxParameters = { initProcessEnabled = true, capabilities = { drop = ["ALL"] } }
    logConfiguration = {
      logDriver = "awslogs"
      options = {
        awslogs-group         = aws_cloudwatch_log_group.this.name
        awslogs-region        = data.aws_region.this.region
        awslogs-stream-prefix = var.name
      }
    }
  }

  # It fails once the user exists, which does not hold the server back.
  first_admin = [for admin in var.first_admin[*] : merge(local.container, {
    name      = "first-admin"
    essential = false
    command   = ["${local.write_ca} && printenv ADMIN_PASSWORD | querent user add \"$1\"", "sh", admin.name]
    secrets   = concat(local.secrets, [{ name = "ADMIN_PASSWORD", valueFrom = admin.password_arn }])
  })]

  server = merge(local.container, {
    name         = "querent"
    essential    = true
    command      = ["${local.write_ca} && exec querent serve"]
    secrets      = local.secrets
    portMappings = [{ containerPort = local.port }]
    dependsOn    = [for it in local.first_admin : { containerName = it.name, condition = "COMPLETE" }]
    # --drain-seconds (25), six to save the turns that outlast it, and a margin.
    stopTimeout = 35
    # A new password makes a new revision, and so new tasks.
    dockerLabels = { store-version = aws_secretsmanager_secret_version.store.version_id }
  })
}

resource "aws_cloudwatch_log_group" "this" {
  name              = "/ecs/${var.name}"
  retention_in_days = 30
}

# ECS starts the tasks with this role. Querent itself has none.
resource "aws_iam_role" "execution" {
  name_prefix = "${var.name}-"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ecs-tasks.amazonaws.com" } }]
  })
}

resource "aws_iam_role_policy" "execution" {
  role = aws_iam_role.execution.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Effect   = "Allow"
        Action   = ["secretsmanager:GetSecretValue"]
        Resource = concat(values(local.secret_arns), var.first_admin[*].password_arn)
      },
      {
        Effect   = "Allow"
        Action   = ["logs:CreateLogStream", "logs:PutLogEvents"]
        Resource = ["${aws_cloudwatch_log_group.this.arn}:*"]
      },
      {
        Effect   = "Allow"
        Action   = ["ecr:GetAuthorizationToken", "ecr:BatchCheckLayerAvailability", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"]
        Resource = ["*"]
      },
    ]
  })
}

resource "aws_security_group" "tasks" {
  name   = "${var.name}-tasks"
  vpc_id = var.vpc_id

  ingress {
    protocol        = "tcp"
    from_port       = local.port
    to_port         = local.port
    security_groups = [aws_security_group.balancer.id]
  }

  # Models and sources can be anywhere.
  egress {
    protocol    = "-1"
    from_port   = 0
    to_port     = 0
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_ecs_cluster" "this" {
  name = var.name
}

resource "aws_ecs_task_definition" "this" {
  family                   = var.name
  requires_compatibilities = ["FARGATE"]
  network_mode             = "awsvpc"
  cpu                      = var.cpu
  memory                   = var.memory
  execution_role_arn       = aws_iam_role.execution.arn
  container_definitions    = jsonencode(concat([local.server], local.first_admin))

  runtime_platform {
    operating_system_family = "LINUX"
    cpu_architecture        = var.architecture
  }
}

resource "aws_ecs_service" "this" {
  name                              = var.name
  cluster                           = aws_ecs_cluster.this.id
  task_definition                   = aws_ecs_task_definition.this.arn
  launch_type                       = "FARGATE"
  desired_count                     = var.replicas
  health_check_grace_period_seconds = 120

  deployment_circuit_breaker {
    enable   = true
    rollback = true
  }

  network_configuration {
    subnets         = var.private_subnet_ids
    security_groups = [aws_security_group.tasks.id]
  }

  load_balancer {
    target_group_arn = aws_lb_target_group.this.arn
    container_name   = local.server.name
    container_port   = local.port
  }

  depends_on = [aws_lb_listener.https, aws_iam_role_policy.execution]
}
