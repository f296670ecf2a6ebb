"""Writes a set's matcher: for each root operation, a tree of tests that leads to the rules' functions.

A place in the matched expression is named by the arguments on the way to it: `01` is argument 1 of argument 0.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from . import ir
from .actions import Action, literal
from .claims import Claim
from .model import Mode
from .ruleset import RuleSet
from .syntax import Node
from .termination import makes_progress
from .typed import TypedRule


@dataclass(frozen=True)
class Test:
    """That the subject equals the value. Two tests of one subject exclude each other if `is_exclusive`."""

    subject: str
    value: str
    places: tuple[str, ...]
    is_exclusive: bool = True


@dataclass(frozen=True)
class Form:
    """A rule with one order of its commuting arguments."""

    tests: tuple[Test, ...]
    call: str
    places: tuple[str, ...]

    def excludes(self, test: Test) -> bool:
        return test.is_exclusive and any(
            t.subject == test.subject and t.value != test.value for t in self.tests
        )

    def without(self, test: Test) -> "Form":
        return Form(tuple(t for t in self.tests if t != test), self.call, self.places)


def mirrored(relation: int) -> int:
    return relation & 10 | (relation & 1) << 2 | (relation & 4) >> 2


def is_worth_swapping(typed: TypedRule, term: Node) -> bool:
    """Constants are always on the right. Nor do two plain names need swapping, if nothing tells them apart."""
    if not typed.is_operation(term) or term.text not in (*ir.COMMUTING, *ir.COMPARES):
        return False
    a, b = term.args[:2]
    if (term is typed.root and typed.rule.in_order) or b.is_constant_name or typed.is_fixed_constant(b):
        return False
    mentions = [part.text for tree in [typed.root, *typed.rule.guards] for part in tree.walk()]
    are_plain = all(arg.kind == "name" and not arg.types and mentions.count(arg.text) == 1 for arg in (a, b))
    return (
        not are_plain
        or bool(term.relation and mentions.count(term.relation.text) > 1)
        or bool(typed.fixed_relation(term))
    )


def form_of(action: Action, swapped: set[Node]) -> Form:
    typed = action.typed
    places = {typed.root: ""}
    tests: list[Test] = []
    late: list[Test] = []  # these cost more
    for term in typed.matched:
        at = places[term]
        if typed.is_operation(term):
            for index, arg in enumerate(term.args):
                places[arg] = f"{at}{1 - index if term in swapped and index < 2 else index}"
        if typed.is_variable(term) and (first := typed.bound[term.text]) is not term:
            pair = tuple(sorted([at, places[first]]))
            tests.append(Test(f"v{pair[0]}", f"v{pair[1]}", pair, is_exclusive=False))
        elif at and (not typed.is_variable(term) or term.is_constant_name):
            op = term.text.upper() if typed.is_operation(term) or term.text == "undefined" else "CONSTANT"
            tests.append(Test(f"i{at}->op", f"SW_OP_{op}", (at,)))
        if term.kind == "number" and term.text.startswith("-"):
            bits = f"({literal(int(term.text, 0))} & sw_mask_of(i{at}->type))"
            tests.append(Test(f"(i{at}->bits)", bits, (at,), is_exclusive=False))
        elif term.kind == "number":
            tests.append(Test(f"i{at}->bits", f"{int(term.text, 0)}U", (at,)))
        if term.relation and term.relation.kind == "number":
            relation = int(term.relation.text)
            tests.append(
                Test(f"i{at}->immediate", str(mirrored(relation) if term in swapped else relation), (at,))
            )
        if at and typed.is_operation(term) and typed.set.may_look_into:
            late.append(Test(f"({typed.set.may_look_into.format(f'v{at}')})", "true", (at,)))
    args = ["match"]
    for name, term in action.parameters.items():
        immediate = f"i{places[term]}->immediate"
        relation_text = f"sw_mirror_relation({immediate})" if term in swapped else immediate
        args.append(relation_text if name[0] == "r" else f"{name[0]}{places[term]}")
    call = f"rule_{typed.rule.name}({', '.join(args)})"
    return Form(tuple(tests + late), call, tuple(places[term] for term in action.parameters.values()))


def forms_of(action: Action) -> list[Form]:
    commuting = [term for term in action.typed.matched if is_worth_swapping(action.typed, term)]
    forms: dict[tuple[frozenset[Test], str], Form] = {}
    for choice in itertools.product([False, True], repeat=len(commuting)):
        form = form_of(action, set(itertools.compress(commuting, choice)))
        forms.setdefault((frozenset(form.tests), form.call), form)
    return list(forms.values())


def reach(places: tuple[str, ...], declared: set[str]) -> Iterator[str]:
    for place in places:
        for at in (place[:end] for end in range(1, len(place) + 1)):
            if at not in declared:
                declared.add(at)
                yield f"SW_REACH({at}, i{at[:-1]}, {at[-1]});"


def tree(forms: list[Form], declared: set[str]) -> list[str]:
    """Tries the forms in order. One joins an earlier one's test only by passing forms that exclude that test."""
    lines: list[str] = []
    while forms:
        if not forms[0].tests:
            lines.append(" ".join([*reach(forms[0].places, declared), f"SW_TRY({forms[0].call});"]))
            forms = forms[1:]
            continue
        test = forms[0].tests[0]
        inside: list[Form] = []
        passed: list[Form] = []
        for form in forms:
            joins = test in form.tests and all(
                other.excludes(test) or any(map(other.excludes, form.tests)) for other in passed
            )
            (inside if joins else passed).append(form)
        head = " ".join([*reach(test.places, declared), f"if ({test.subject} == {test.value}) {{"])
        body = tree([form.without(test) for form in inside], set(declared))
        lines += (
            [f"{head} {body[0]} }}"]
            if len(body) == 1
            else [head, *(f" {line}" for line in body[:-1]), f" {body[-1]} }}"]
        )
        forms = passed
    return lines


def check(typed: TypedRule) -> None:
    """Finds the mistakes that need no solver."""
    for instance in typed.instances if typed.set.rematches else typed.instances[:1]:
        claim = Claim(typed, instance, Mode(), {})
        if typed.set.rematches:
            makes_progress(claim)


def matcher(rules: RuleSet, typed_rules: list[TypedRule]) -> str:
    by_root: dict[str, list[Form]] = {}
    lines = [
        f"/* Generated by `make rules` from {rules.sources.replace('*', 'NAME')}. Do not edit. */",
        "/* clang-format off */",
        "/* NOLINTBEGIN */",
        f'#include "{rules.header}"',
        f"#define SW_REQUIRE(test) do {{ if (!(test)) return {rules.nothing}; }} while (0)",
        f"#define SW_TRY(call) do {{ {rules.result_type} result = call; "
        f"if ({rules.is_something}) return result; }} while (0)",
        "#define SW_REACH(at, parent, index) sw_matched m##at = sw_matched_arg(match, parent, index); \\",
        "    sw_value v##at = m##at.value; sw_inst *i##at = m##at.inst; (void)v##at; (void)i##at",
        "#define SW_START(at) sw_value v##at = i->few_args[at]; "
        "sw_inst *i##at = sw_inst_of(match->function, v##at); (void)i##at",
    ]
    for typed in typed_rules:
        check(typed)
        action = Action(typed)
        lines.append(action.text())
        by_root.setdefault(typed.root.text, []).extend(forms_of(action))
    for op, forms in by_root.items():
        lines.append(
            f"__attribute__((noinline)) static {rules.result_type} match_{op}(sw_match *match, sw_inst *i) {{"
        )
        args = [str(index) for index in range(len(ir.SHAPES[op]) - len("t:"))]
        lines.append(" ".join(f"SW_START({at});" for at in args))
        lines += [*tree(forms, set(args)), f"return {rules.nothing}; }}"]
    lines.append(f"{rules.result_type} {rules.entry}(sw_match *match) {{ switch (match->root->op) {{")
    lines += [f"case SW_OP_{op.upper()}: return match_{op}(match, match->root);" for op in by_root]
    return "\n".join([*lines, f"default: return {rules.nothing}; }} }}", "/* NOLINTEND */", ""])
