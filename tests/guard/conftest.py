from tests.hosts.conftest import machine, patient, programs  # noqa: F401
