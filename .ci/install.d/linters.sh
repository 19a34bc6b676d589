# shellcheck shell=bash
from_debian shellcheck
from_pypi python-linters ruff mypy
