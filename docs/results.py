#!/usr/bin/env python3
"""Regenerate the tables and plots of docs/results.md: python3 docs/results.py DATA."""

import sys

from results_script.command import main

if __name__ == "__main__":
    sys.exit(main())
