from tests.core.conftest import memory  # noqa: F401
from tests.hosts.conftest import machine, patient, programs  # noqa: F401
