import sys

from cooker.cli import main

sys.exit(main())
