# A stack { with "remarks"
resource "aws_s3_bucket" "logs" {
  count = var.on ? 1 : 0 // }
  tags  = { Name = "${f("}")}-$${a}", "b" = [1, 2] }
  text  = <<-EOT
    for_each = ${a} {
  EOT
  lifecycle { enabled = true }
}
/* module "old" { */
module "net" { source = "acme/net/aws" }
moved {
  from = a_b.c["x"]
  to   = module.net.a_b.c
}
import {
  to = a_b.d
  id = "%{ if a }1%{ endif }"
}
