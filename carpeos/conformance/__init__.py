"""The conformance suite: the contract of each port, and the properties of a `Memory` built on them.

    for check in checks(Adapters(blobs=MyBucket)):
        check()

Each check names the requirements of `spec/` that it tests. Needs the `conformance` extra, and no test runner.
"""

from carpeos.conformance.properties import Violation
from carpeos.conformance.suite import Adapters, Check, checks

__all__ = ["Adapters", "Check", "Violation", "checks"]
