#!/bin/sh
# usage: ./do GOAL...        The same as `make GOAL...`, but it first installs make if that is missing.
cd "$(dirname "$0")" && tools/install make && exec make "$@"
