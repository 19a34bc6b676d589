# shellcheck shell=bash
from_debian chromium
from_pypi browser playwright==1.66.1
export BROWSER_TEST_PYTHON=$TOOLS/browser/bin/python
