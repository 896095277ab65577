"""Wikidata's `SERVICE wikibase:label`, which reads the server's own data.

The parser turns a call into one `LabelLookup` for each variable that it binds, so the query graph
gains no arc. Before a query is sent, each look-up is expanded into standard SPARQL.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from owlnets.errors import QueryError
from owlnets.network.vocabulary import RDFS, SKOS
from owlnets.query.syntax import (
    GENERATED,
    Bind,
    Clause,
    Element,
    Expression,
    Filter,
    Group,
    LabelLookup,
    Select,
    Triple,
    bound,
    is_variable,
    transformed,
    with_children,
)
from owlnets.query.wikidata import PREFIXES

LABEL = f"<{RDFS}label>"

_SERVICE = f"<{PREFIXES['wikibase']}label>"
_LANGUAGE = f"<{PREFIXES['wikibase']}language>"
_PARAMETER = f"<{PREFIXES['bd']}serviceParam>"
_ALIAS = f"<{SKOS}altLabel>"
# `AltLabel` comes first, since it ends in `Label`.
_SUFFIXES = {
    "AltLabel": _ALIAS,
    "Label": LABEL,
    "Description": f"<{PREFIXES['schema']}description>",
}
# Wikidata's web page puts its reader's language here.
_AUTO_LANGUAGE = "[auto_language]"
_NO_SUBJECT = "<urn:owlnets:unbound>"


def with_lookups(select: Select, query_name: str) -> Select:
    """Replace each call of the service by look-ups at the end of its group, where it would run."""
    unbound = [name for name in select.projection or () if isinstance(name, str)]
    unbound = [name for name in unbound if name not in bound(select.where)]

    def converted(element: Element) -> Element:
        if isinstance(element, Select):
            return with_lookups(element, query_name)
        if isinstance(element, Clause) and element.keyword.startswith("SERVICE"):
            return element  # within a call of another server, the label service is that server's
        element = with_children(element, converted)
        if not isinstance(element, Group):
            return element
        calls = [each for each in element.elements if isinstance(each, Clause) and _is_call(each)]
        group = replace(element, elements=tuple(e for e in element.elements if e not in calls))
        for call in calls:
            lookups = _lookups(call, unbound, bound(group), f"{query_name}, line {call.line}")
            group = replace(group, elements=(*group.elements, *lookups))
        return group

    return with_children(select, converted)


def _is_call(clause: Clause) -> bool:
    return clause.keyword.startswith("SERVICE") and clause.term == _SERVICE


def _lookups(
    call: Clause, selected: Sequence[str], known: set[str], place: str
) -> list[LabelLookup]:
    """The look-ups of the call's own patterns; if it has none, of `?xLabel` and so on in SELECT."""
    triples = [each for each in call.group.elements if isinstance(each, Triple)]
    requested = [each for each in triples if each.subject != _PARAMETER]
    lists = (each.object for each in triples if each.predicate == _LANGUAGE)
    languages = re.findall(r"\[auto_language\]|[a-z][a-z0-9-]*", " ".join(lists).lower())
    if not languages:
        raise QueryError(
            f"{place}: the label service needs a language. "
            'Add bd:serviceParam wikibase:language "en".'
        )
    if len(triples) < len(call.group.elements) or not all(map(_is_lookup, requested)):
        raise QueryError(
            f"{place}: the label service takes only patterns such as ?item rdfs:label ?name. "
            "Move the rest out of it."
        )
    return [
        LabelLookup(
            Expression((each.subject,)),
            each.object,
            subject=each.subject,
            predicate=str(each.predicate),
            languages=tuple(languages),
        )
        for each in requested or _named_by_suffix(selected)
        if each.object not in known and (each.subject in known or not is_variable(each.subject))
    ]


def _is_lookup(triple: Triple) -> bool:
    return isinstance(triple.predicate, str) and is_variable(triple.object)


def _named_by_suffix(variables: Sequence[str]) -> Iterator[Triple]:
    for variable in variables:
        if suffix := next(filter(variable.endswith, _SUFFIXES), None):
            yield Triple(variable.removesuffix(suffix), _SUFFIXES[suffix], variable)


def expand_label_lookups(where: Group, language: str = "en") -> Group:
    """Replace each look-up by an OPTIONAL per language. `language` replaces [AUTO_LANGUAGE]."""
    fresh = (f"{GENERATED}_label{number}" for number in itertools.count(1))

    def expanded(element: Element) -> Element:
        if not isinstance(element, Group):
            return element
        elements: list[Element] = []
        before: list[Element] = []
        for each in element.elements:
            if isinstance(each, LabelLookup):
                elements += _patterns_for(each, Group(tuple(before)), language, fresh)
            else:
                elements.append(each)
                before.append(each)
        return replace(element, elements=tuple(elements))

    return transformed(where, expanded)


def _patterns_for(
    lookup: LabelLookup, before: Group, language: str, fresh: Iterator[str]
) -> list[Element]:
    subject, elements = lookup.subject, list[Element]()
    if is_variable(subject) and subject not in bound(before, always=True):
        # Where it is unbound, the OPTIONAL would match every label that the server has.
        subject = next(fresh)
        elements.append(
            Bind(Expression.of(f"COALESCE ( {lookup.subject} , {_NO_SUBJECT} )"), subject)
        )
    rows = (*_without_later_filters(before), *elements)
    tags = (language.lower() if tag == _AUTO_LANGUAGE else tag for tag in lookup.languages)
    choices = []
    for tag in dict.fromkeys(tag for tag in tags if re.fullmatch("[a-z0-9-]+", tag)):
        text = next(fresh)
        in_language = Filter(Expression.of(f'( LANG ( {text} ) = "{tag}" )'))
        found = Group((Triple(subject, lookup.predicate, text), in_language))
        if lookup.predicate == _ALIAS and is_variable(subject):
            found, text = _joined_by_commas(Group((*rows, *found.elements)), subject, text)
        elements.append(Clause("OPTIONAL", found))
        choices.append(text)
    if lookup.predicate == LABEL:
        # An item with no label in these languages shows its identifier.
        choices.append(f'REPLACE ( STR ( {lookup.subject} ) , "^{PREFIXES["wd"]}" , "" )')
    return [*elements, Bind(Expression.of(f"COALESCE ( {' , '.join(choices)} )"), lookup.variable)]


def _without_later_filters(group: Group) -> list[Element]:
    """The group without the filters that read what it does not bind, such as a label."""
    known = bound(group)
    return [
        each
        for each in group.elements
        if not isinstance(each, Filter) or each.condition.variables <= known
    ]


def _joined_by_commas(where: Group, subject: str, text: str) -> tuple[Group, str]:
    """Concatenate an item's aliases, so that they do not multiply its rows."""
    joined = f"{text}_all"
    aliases = Select(where, (subject, text), distinct=True, order_by=(Expression((text,)),))
    concatenation = Expression(("GROUP_CONCAT", "(", text, ";", "SEPARATOR", "=", '", "', ")"))
    projection = (subject, Bind(concatenation, joined))
    grouped = Select(Group((aliases,)), projection, aggregated=True, group_by=(subject,))
    return Group((grouped,)), joined
