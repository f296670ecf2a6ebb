"""usage: python3 -m tools.rules generate | check | prove [REGEX] | unfired TRACE..."""

import argparse
import re
import sys
from pathlib import Path

from . import expansions
from .generate import matcher
from .ir import ROOT
from .prove import report
from .ruleset import RuleSet
from .sets import SETS
from .syntax import RuleError
from .typed import TypedRule


def rules_of(rules: RuleSet, wanted: str = "") -> list[TypedRule]:
    return [TypedRule(rule, rules) for rule in rules.read() if re.search(wanted, f"{rule.place} {rule.name}")]


def generate(only_check: bool) -> bool:
    for rules in SETS:
        path, text = ROOT / rules.output, matcher(rules, rules_of(rules))
        if path.exists() and path.read_text() == text:
            continue
        if only_check:
            raise RuleError(f"{rules.output}: error: it is out of date; run `make rules`")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    return True


def list_unfired(traces: list[Path]) -> bool:
    fired = {name for path in traces for name in re.findall(r"^; rule (\w+)", path.read_text(), re.MULTILINE)}
    unfired = [rule for rules in SETS for rule in rules.read() if rule.name not in fired]
    for rule in unfired:
        print(f"{rule.place}: {rule.name}")
    return not unfired


def prove_all(options: argparse.Namespace) -> bool:
    chosen = [typed for rules in SETS for typed in rules_of(rules, options.only)]
    samples = (
        expansions.read_samples(options.expansions.read_text(), options.only) if options.expansions else {}
    )
    if not chosen and not samples:
        raise RuleError(f"error: no rule matches `{options.only}`")
    rules_hold = not chosen or report(chosen, options.seconds, options.verbose)
    return (not samples or expansions.report(samples, options.seconds)) and rules_hold


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tools.rules")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("generate", help="write the matchers")
    commands.add_parser("check", help="fail if a matcher is out of date")
    prove = commands.add_parser("prove", help="prove the rules with Z3")
    prove.add_argument("only", nargs="?", default="", help="a regular expression for `file:line name`")
    prove.add_argument("--seconds", type=int, default=300, help="Z3's limit for one rule")
    prove.add_argument("--verbose", action="store_true", help="print each rule's time")
    prove.add_argument("--expansions", type=Path, help="what tests/rules/expansions_tool.c printed")
    unfired = commands.add_parser("unfired", help="list the rules that none of these traces names")
    unfired.add_argument("traces", nargs="+", type=Path)
    options = parser.parse_args()
    try:
        if options.command == "prove":
            return not prove_all(options)
        if options.command == "unfired":
            return not list_unfired(options.traces)
        return not generate(options.command == "check")
    except (RuleError, OSError) as error:
        print(error, file=sys.stderr)
        return 1


sys.exit(main())
