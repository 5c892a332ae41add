"""Runs every benchmark, or those that are named: python -m benchmarks [NAME ...]"""

import subprocess
import sys
from pathlib import Path

scripts = {path.stem: path for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))}
short = []
for name in sys.argv[1:] or scripts:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, scripts[name]], check=False).returncode:
        short.append(name)
sys.exit(f"Short of a target: {', '.join(short)}" if short else 0)
