"""The offline rule sets. Each is pure, and proposes candidates that then go through the gate."""

from collections.abc import Mapping

from carpeos.domain.candidate import Policy
from carpeos.domain.policies import adj_v1, adj_v2, adj_v3
from carpeos.domain.policies.reasons import explain
from carpeos.domain.policies.rule_set import RuleSet

__all__ = ["DEFAULT_RULES", "RULE_SETS", "RuleSet", "explain"]

RULE_SETS: Mapping[str, RuleSet] = {
    "adj_v1": RuleSet(Policy("adj_v1", 101), adj_v1.propose),
    "adj_v2": RuleSet(Policy("adj_v2", 102), adj_v2.propose),
    "adj_v3": RuleSet(Policy("adj_v3", 103), adj_v3.propose),
}
DEFAULT_RULES = RULE_SETS["adj_v3"]
