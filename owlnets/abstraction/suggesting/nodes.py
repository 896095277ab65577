"""Tell the concepts from the inner nodes, which only carry structure."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property

from owlnets.abstraction.suggesting import words
from owlnets.abstraction.suggesting.graph import INSTANCE, SUBCLASS, Arc, SampleGraph, SampleStep
from owlnets.abstraction.suggesting.naming import held_names, mostly, name_predicates
from owlnets.query import owl

# A step, and whether a node is its subject.
Role = tuple[SampleStep, bool]
_DEPRECATED_RANK = "<http://wikiba.se/ontology#DeprecatedRank>"
_FEWEST_ROWS = 20


class Nodes:
    """What each node of a graph is.

    - `concepts` have a name or an identifier; where nothing has one, the IRI serves.
    - `stand_ins` are made to say something of their class: a helper subclass, a GO-CAM individual.
    - `connectors` join other nodes: a statement, an association, an n-ary relation. One with a
      label of its own, such as a reaction, is a concept too.
    - `denied` are the connectors which say that their link is false.
    """

    def __init__(self, graph: SampleGraph, chosen_labels: tuple[str, ...] = ()) -> None:
        self.graph = graph
        self.is_record = cache(graph.bookkeeping)
        self.labels, identifiers = name_predicates(graph, chosen_labels)
        for path, names in held_names(graph, self.labels).items():
            self.labels.append(path)
            for node, name in names.items():
                graph.values[node][path] = name
        self._namings = self.labels + identifiers
        mentioned = {*graph.links, *graph.incoming, *graph.parents, *graph.children}
        nodes = sorted(
            node
            for node in mentioned - graph.schema - graph.unseen
            if node.startswith(("<", "_:")) and not words.is_built_in(node)
        )
        self._named = {node for node in nodes if node.startswith("<") and self.naming(node)}
        self._arcs = {node: self._arcs_of(node) for node in nodes}
        self.connectors = self._statements(nodes)
        unnamed = [
            node for node in nodes if node not in self._named and node not in self.connectors
        ]
        self.stand_ins = self._stand_ins(unnamed)
        rest = [node for node in unnamed if node not in self.stand_ins]
        self.connectors |= {node for node in rest if node.startswith("_:")}
        for _ in range(2):  # the second finds those that lie between other connectors
            self.connectors |= self._in_groups(rest, self._joins)
        self.concepts = self._concepts(rest)
        denials = {node: self._denial(node) for node in self.connectors}
        self.denied = {node: denial for node, denial in denials.items() if denial}

    def _concepts(self, unnamed: Sequence[str]) -> set[str]:
        graph = self.graph
        labelled = {node for node in self.connectors if self.naming(node) in self.labels}
        found = {*self._named, *unnamed} - (self.connectors - (labelled & self._named))
        found -= {slot[1] for slot in map(self.relation_slot, self.connectors) if slot}
        if self.stand_ins:  # then an unnamed member that is linked to nothing is a spare one
            members = (
                node for node in unnamed if node in graph.parents and node not in graph.children
            )
            found -= {node for node in members if not self._arcs[node]}
        return found

    def _denial(self, node: str) -> tuple[str, str] | None:
        """The predicate and the value by which a statement says that its link does not hold."""
        graph = self.graph
        for predicate, text in graph.values.get(node, {}).items():
            is_flag = graph.words(predicate) & words.NEGATION and text.lower() in ("true", "1")
            if is_flag or text == "NOT":
                return predicate, graph.literals[node, predicate]
        ranks = ((step.predicate, end) for step, end in graph.links.get(node, ()))
        return next((arc for arc in ranks if arc[1] == _DEPRECATED_RANK), None)

    def naming(self, node: str) -> str | None:
        """The best predicate that gives the node a name or an identifier."""
        values = self.graph.values.get(node, ())
        found = next((each for each in self._namings if each in values), None)
        return found or (owl.DENOTES if node in self.graph.identifiers else None)

    def name(self, node: str) -> str | None:
        return self.graph.values.get(node, {}).get(self.naming(node) or "")

    def relation_slot(self, node: str) -> Arc | None:
        """The arc by which a statement names its relation, such as `rdf:predicate ex:treats`."""
        graph = self.graph
        links = [
            (step, end)
            for step, end in graph.links.get(node, ())
            if not self.is_record(step.predicate) or self.is_side(step, node)
        ]
        joined = len(links) + len(graph.incoming.get(node, ()))
        for step, end in links:
            names_property = (
                end in graph.schema or step in self._effects or self._names_relation(step.predicate)
            )
            if names_property and joined > 2 and end.startswith("<") and not step.restriction:
                return step, end
        for predicate in graph.values.get(node, ()):
            if joined > 1 and self._names_relation(predicate):
                return SampleStep((predicate,)), graph.literals[node, predicate]
        return None

    @cached_property
    def _effects(self) -> set[SampleStep]:
        """The steps that lead mostly to bare words such as "activates" and "inhibits"."""
        graph, ends = self.graph, defaultdict(list)
        for end, arcs in graph.incoming.items():
            is_bare = not graph.links.get(end) and not words.is_opaque(end)
            is_effect = is_bare and words.EFFECT.match(graph.phrase(end)) is not None
            for step in {step for step, _ in arcs}:
                ends[step].append(is_effect)
        return {step for step, own in ends.items() if mostly(own, 0.5)}

    def _names_relation(self, predicate: str) -> bool:
        said = self.graph.phrase(predicate).removesuffix(" type").split()
        return said == ["property"] or bool(words.RELATION.intersection(said[-1:]))

    def legs(self, node: str) -> list[Arc]:
        slot = self.relation_slot(node) if node in self.connectors else None
        return [arc for arc in self.graph.links.get(node, ()) if arc != slot]

    def _arcs_of(self, node: str) -> list[tuple[Role, str]]:
        """Both ways, without bookkeeping; a "source" that has a "target" beside it is none."""
        graph = self.graph
        arcs = [((step, True), end) for step, end in graph.links.get(node, ())]
        arcs += [((step, False), end) for step, end in graph.incoming.get(node, ())]
        return [
            ((step, outward), end)
            for (step, outward), end in arcs
            if end not in graph.schema
            if not self.is_record(step.predicate) or self.is_side(step, node if outward else end)
        ]

    def is_side(self, step: SampleStep, hub: str) -> bool:
        said = self.graph.words
        return "source" in said(step.predicate) and any(
            said(other.predicate) & {"target", "destination"} for other, _ in self.graph.links[hub]
        )

    def _classes(self, node: str) -> tuple[str, ...]:
        return tuple(parent for _, parent in self.graph.parents.get(node, ()))

    def _in_groups(self, nodes: Iterable[str], test: Callable[[list[str]], bool]) -> set[str]:
        """The members of the groups that pass: nodes of one class, or else with the same steps."""
        groups = defaultdict(list)
        for node in nodes:
            if self._arcs[node] and not self.graph.children.get(node):
                steps = frozenset(role for role, _ in self._arcs[node] if role[1])
                incoming = frozenset(role for role, _ in self._arcs[node])
                groups[self._classes(node) or steps or incoming].append(node)
        return {node for group in groups.values() if test(group) for node in group}

    def _statements(self, nodes: Sequence[str]) -> set[str]:
        """Nodes that are links by their whole make, whether or not they have a name."""
        with_slot = {node for node in nodes if self._states_relation(node)}
        return with_slot | self._in_groups(
            nodes, lambda group: mostly(map(self._is_statement, group)) or self._are_rows(group)
        )

    def _are_rows(self, group: list[str]) -> bool:
        """Whether they are as the rows of a join table: numbered, and there to pair others off."""
        if len(group) < _FEWEST_ROWS or not self._are_numbered(group):
            return False
        ends: dict[SampleStep, list[str]] = defaultdict(list)
        for node in group:
            legs = [(step, end) for (step, outward), end in self._arcs[node] if outward]
            own = dict(legs)
            # A thing has several values of a property, or others refer to it.
            if len(own) < len(legs) or {end for _, end in self._arcs[node]} - {*own.values()}:
                return False
            for step, end in legs:
                ends[step].append(end)
        # A sample seldom meets the same end twice.
        most = 0.8 * len(group) if self.graph.is_whole else len(group)
        keys = [
            self._named.intersection(each)
            for step, each in ends.items()
            if len(each) == len(group) and not step.restriction
            if _FEWEST_ROWS / 2 <= len(set(each)) <= most
            if mostly(end in self._named for end in each if end not in self.graph.unseen)
        ]
        return len(keys) >= 2 and not all(map(self._are_numbered, keys))

    def _are_numbered(self, nodes: Iterable[str]) -> bool:
        """Whether their names differ in a number alone, as "Enrolment 12" and "Enrolment 13"."""
        stems = {re.sub(r"\d+", "0", self.name(node) or "") for node in nodes}
        return len(stems) == 1 and "0" in stems.pop()

    def _states_relation(self, node: str) -> bool:
        """A named thing may well have a "relation" to another, so it must name a property."""
        slot = self.relation_slot(node)
        if slot is None or node not in self._named:
            return slot is not None
        return len(self._arcs[node]) in (2, 3) and (
            slot[1] in self.graph.schema or "predicate" in self.graph.words(slot[0].predicate)
        )

    def _is_statement(self, node: str) -> bool:
        graph, arcs = self.graph, self._arcs[node]
        legs = [step for (step, outward), _ in arcs if outward]
        # Deep in an ontology, "transport" is a concept like any other.
        is_deep = any(
            s != INSTANCE and graph.parents.get(up) for s, up in graph.parents.get(node, ())
        )
        if len(arcs) < 2 or is_deep:
            return False
        is_enough = (
            len(legs) >= 2 or (legs and node not in self._named) or (not legs and len(arcs) == 2)
        )
        if is_enough and self._is_called_a_link(node):
            return True
        if any(
            sides <= {graph.last_word(step.predicate) for step in legs} for sides in words.SIDES
        ):
            return True
        if name := self.name(node):
            parts = (end for (_, outward), end in arcs if outward or not legs)
            return sum((self.name(end) or "\n").lower() in name.lower() for end in parts) >= 2
        entities = {words.wikibase_entity(step.predicate) for step in legs} - {None}
        return any(
            words.wikibase_entity(step.predicate) in entities and "/direct/" not in step.predicate
            for (step, outward), _ in arcs
            if not outward
        )

    def _is_called_a_link(self, node: str) -> bool:
        """By its class, its label or its IRI. In a model, an individual of "transport" is not."""
        graph, classes = self.graph, self._classes(node)
        ends = [end for _, end in self._arcs[node]]
        if any(map(words.is_opaque, classes)) and all(
            end in graph.parents and end not in self._named for end in ends
        ):
            return False
        own = words.split(self.name(node) or words.local_name(node))
        return bool(
            words.LINKING_CLASS.intersection(map(graph.last_word, classes))
            or (
                words.LINKING_NAME.intersection(own)
                and SUBCLASS not in dict(graph.parents.get(node, ()))
            )
        )

    def _joins(self, group: list[str]) -> bool:
        """Whether unnamed IRIs lie between other nodes, and are not things that many refer to."""
        if any(self._is_class_of_named(parent, len(group)) for parent in self._classes(group[0])):
            return False
        if not self.graph.is_whole:  # then what points at some of them was not read
            reached = [node for node in group if len(self._arcs[node]) >= 2]
            group = reached if len(reached) >= max(0.25 * len(group), 10) else group
        if not mostly(map(self._is_near_name, group)):
            return False
        roles = {role for node in group for role, _ in self._arcs[node]}
        if len(roles) == 1 and not mostly(len(self._arcs[node]) <= 3 for node in group):
            return False  # a gene with its many diseases
        incoming = [[role for role, _ in self._arcs[node] if not role[1]] for node in group]
        if not mostly(len(self._arcs[node]) >= 2 for node in group):
            return False
        if mostly(
            len(own) == len(self._arcs[node]) for node, own in zip(group, incoming, strict=True)
        ):
            # With no way on, it joins those that point at it only if they are always two.
            is_described = group[0] in self.graph.parents or group[0] in self.graph.values
            return is_described and mostly((len(own) == 2 for own in incoming), 0.95)
        return sum(map(len, incoming)) <= 3 * len(group)

    def _is_near_name(self, node: str) -> bool:
        """To lack a name means something only among things that have one."""
        return any(
            end in self._named or end in self.stand_ins or (outward and end in self.connectors)
            for (_, outward), end in self._arcs[node]
        )

    def _is_class_of_named(self, parent: str, unnamed: int) -> bool:
        members = self.graph.children[parent]
        return sum(member in self._named for _, member in members) > unnamed

    def _stand_ins(self, unnamed: Sequence[str]) -> set[str]:
        """Members stand for their class where one role is played by members of many classes."""
        graph = self.graph
        candidates = [node for node in unnamed if self._may_stand_in(node)]
        players: dict[Role, list[tuple[str, str]]] = defaultdict(list)
        for node in candidates:
            for role, other in self._arcs[node]:
                players[role].append((node, other))
        varied = {role for role, pairs in players.items() if self._is_varied(role, pairs)}
        single = {
            role
            for role, pairs in players.items()
            if mostly((len(self._arcs[node]) == 1 for node, _ in pairs), 0.95)
        }
        found = set()
        for node in candidates:
            roles = {role for role, _ in self._arcs[node]}
            is_class = graph.parents[node][0][0] != INSTANCE
            if roles & varied or (is_class and roles <= single):
                found.add(node)
        individuals = [node for node in candidates if graph.parents[node][0][0] == INSTANCE]
        for _ in range(3):
            found |= {node for node in individuals if self._is_among(node, found)}
        return found

    def _may_stand_in(self, node: str) -> bool:
        parents = self.graph.parents.get(node)
        if not parents or not self._arcs[node] or self.graph.children.get(node):
            return False
        if parents[0][0] != INSTANCE:
            if SUBCLASS not in dict(parents) and len(self._arcs[node]) > 1:
                return False  # "has part some (Q and inheres in some B)" leads on to B
            is_known = (up in self._named or up in self.graph.unseen for _, up in parents)
            return node.startswith("_:") or (SUBCLASS in dict(parents) and any(is_known))
        # An IRI in words is a name of sorts, unless the class has a better one.
        is_numbered = node.startswith("_:") or re.search(r"\d", words.local_name(node))
        if not is_numbered and not any(p in self._named or words.is_opaque(p) for _, p in parents):
            return False
        return sum(end in self._named for _, end in self._arcs[node]) < 2

    def _is_varied(self, role: Role, pairs: list[tuple[str, str]]) -> bool:
        nodes = {node for node, _ in pairs}
        classes = {self._classes(node) for node in nodes}
        if len(classes) < 3:
            return False
        if all(self.graph.parents[node][0][0] != INSTANCE for node in nodes):
            return True
        # Many people work for one company, but each individual of a model is used about once.
        objects = [other if role[1] else node for node, other in pairs]
        shared = Counter(node for node in objects if node not in self._named)
        if shared.total() > 2 * len(shared):
            return False
        are_terms = mostly(any(map(words.is_opaque, each)) for each in classes)
        return are_terms or len(classes) >= 0.3 * len(nodes)

    def _is_among(self, node: str, stand_ins: set[str]) -> bool:
        """Whether it is linked to stand-ins alone, and is not the hub of a pair of them."""
        arcs = self._arcs[node]
        is_hub = len(arcs) > 1 and len({role for role, _ in arcs}) == 1 and arcs[0][0][1]
        return (
            not is_hub
            and any(end in stand_ins for _, end in arcs)
            and not any(end in self._named for _, end in arcs)
        )
