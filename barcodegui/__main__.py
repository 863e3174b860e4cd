"""`python -m barcodegui`."""

from barcodegui.cli import main

raise SystemExit(main())
