"""Every set of rules that the compiler has."""

from .amd import AmdSelection
from .folds import Folds
from .ruleset import RuleSet

SETS: list[RuleSet] = [Folds(), AmdSelection()]
