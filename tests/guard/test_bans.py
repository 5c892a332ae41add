"""From a rule's words to the calls that it stops. No command here is run."""

import pytest

from tests.guard.support import listed, rule, stopped_by


@pytest.mark.parametrize(("statement", "calls"), listed(), ids=lambda each: each if isinstance(each, str) else "")
def test_a_rule_stops_what_breaks_it_and_nothing_else(statement, calls):
    assert {call: bool(stopped_by([rule(statement)], call, existing=["data/raw"])) for call in calls} == calls
