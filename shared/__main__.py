import sys

from shared.cli.dispatch import main

sys.exit(main())
