# shellcheck shell=bash
from_debian man-db bash-completion zsh fish
