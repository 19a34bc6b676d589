# shellcheck shell=bash
from_conda opentofu opentofu=1.11.5
