#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
umask 022 # a submission runs as an unprivileged user, who must be able to read Python's files
source=/autograder/source

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install --yes --no-install-recommends python3 python3-venv libseccomp2 ca-certificates

/usr/bin/python3 -m venv /opt/grader
/opt/grader/bin/pip install --no-cache-dir --prefer-binary --requirement "$source/requirements.txt"
# Each submission gets a fresh container, which would otherwise compile the grader again.
/opt/grader/bin/python3 -m compileall -q "$source/grader"
