"""`python -m beamsum.pipelines` is the `beamsum` command."""

import sys

from beamsum.pipelines._cli import main

if __name__ == "__main__":
    sys.exit(main())
