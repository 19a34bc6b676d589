# shellcheck shell=bash
from_conda gitea --no-deps gitea=1.25.5
from_conda beads beads=0.62.0
from_debian mariadb-server-core mariadb-client-core curl
from_pypi openapi openapi-schema-validator
export TEST_OPENAPI_PYTHON=$TOOLS/openapi/bin/python
export TEST_GITHUB_OPENAPI=$TOOLS/octokit/node_modules/@octokit/openapi/generated/api.github.com.json
[[ -e $TEST_GITHUB_OPENAPI ]] || npm install --silent --prefix "$TOOLS/octokit" @octokit/openapi@24.0.0
