"""OWL functional syntax and Manchester syntax, parsed by horned-owl and restated as OWL/XML.

horned-owl's own RDF is not used: it keeps only neighbouring pairs of several disjoint classes, and
breaks a property chain that has an annotation.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import polars as pl

from owlnets.errors import InputError
from owlnets.files import read_text
from owlnets.network.vocabulary import STANDARD_PREFIXES
from owlnets.progress import task
from owlnets.sources.files import owl_text_parser
from owlnets.sources.files.document import Document
from owlnets.sources.files.owl_xml import MAX_DEPTH, translated
from owlnets.sources.files.repair import percent_encoded, warn_of_encoding
from owlnets.sources.files.syntax import FUNCTIONAL, MANCHESTER

_SERIALIZATIONS = {FUNCTIONAL: "ofn", MANCHESTER: "omn"}
_DECLARATIONS = {FUNCTIONAL: "Prefix({}:=<{}>) ", MANCHESTER: "Prefix: {}: <{}> "}
_PREDECLARED = ("rdf", "rdfs", "owl", "xsd")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TOKENS = r"""
    (?P<literal> "[^"\\]*+ (?:\\.[^"\\]*+)*+ " (?:@[\w-]+)? )
  | (?P<iri> <[A-Za-z][^<>"\n]*+> )
  | (?P<comment> \#[^\n]*+ )
  | (?P<open> \( ) | (?P<close> \) )
"""
_MANCHESTER_TOKENS = r"""
  | (?P<that> (?<![^\s>]) that (?=[\s(<]) )
  | (?P<annotated_item> , \s*+Annotations: (?=\s) )
  | (?P<section> (?<!\S) [A-Z][A-Za-z]++: (?=\s) ) (?: \s*+Annotations:(?=\s) )?
"""
_PATTERNS = {
    FUNCTIONAL: re.compile(_TOKENS, re.VERBOSE | re.DOTALL),
    MANCHESTER: re.compile(_TOKENS + _MANCHESTER_TOKENS, re.VERBOSE | re.DOTALL),
}
# horned-owl ends a Manchester file with this comment and the axioms that fit no frame.
_GENERAL_AXIOMS = re.compile(r"# General axioms\s+[A-Z]\w+\(")


class OwlTextDocument(Document):
    def __init__(self, path: Path, syntax: str) -> None:
        super().__init__(path)
        self._syntax = syntax

    def triples(self) -> pl.DataFrame:
        with task(f"Reading {self.path.name}"):
            text = read_text(self.path)
            triples, self.prefixes = parsed(text, self._syntax, str(self.path), self.base)
        return triples


def parsed(text: str, syntax: str, name: str, base: str) -> tuple[pl.DataFrame, dict[str, str]]:
    """The triples and the prefixes. `name` says where the text is from, in messages."""
    data = _Preparation(syntax, name).of(text).encode()
    command = [sys.executable, "-P", owl_text_parser.__file__, _SERIALIZATIONS[syntax]]
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    complaint = done.stderr.decode(errors="replace")
    # horned-owl only warns when it skips a part of a file.
    if done.returncode or "skipping" in complaint:
        raise _refusal(done.returncode, complaint, data, syntax, name)
    prefixes, _, xml = done.stdout.partition(b"\n")
    return translated(xml, base, name, syntax)[0], json.loads(prefixes)


class _Preparation:
    """Rewrites, line for line, what the OWL API reads and horned-owl refuses or misreads."""

    def __init__(self, syntax: str, name: str) -> None:
        self._syntax, self._name = syntax, name
        self._depth, self._section = 0, ""
        self._encoded: dict[str, None] = {}

    def of(self, text: str) -> str:
        text = _PATTERNS[self._syntax].sub(self._rewritten, _NOT_IN_XML.sub(" ", text))
        warn_of_encoding(self._name, self._encoded)
        declare = _DECLARATIONS[self._syntax].format
        return "".join(declare(name, STANDARD_PREFIXES[name]) for name in _PREDECLARED) + text

    def _rewritten(self, token: re.Match[str]) -> str:
        text = token[0]
        match token.lastgroup:
            case "open":
                self._open(token)
            case "close":
                self._depth -= 1
            case "literal" if not text.endswith('"'):
                words, _, tag = text.rpartition("@")
                return f"{words}@{tag.replace('_', '-')}"
            case "iri" if (valid := percent_encoded(text[1:-1])) != text[1:-1]:
                self._encoded[text[1:-1]] = None
                return f"<{valid}>"
            case "comment" if not _GENERAL_AXIOMS.match(token.string, token.start()):
                return ""
            case "that":
                return "and"
            case "section":
                self._section = token["section"]
            # horned-owl takes an annotation on the first of some facts, but on no later one.
            case "annotated_item" if self._section == "Facts:":
                return f" Facts: {text[1:]}"
        return text

    def _open(self, token: re.Match[str]) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            line = token.string.count("\n", 0, token.start()) + 1
            raise InputError(
                f"{self._name}, line {line}: brackets nest more than {MAX_DEPTH} deep. "
                "Save the file as N-Triples, which does not nest."
            )


def _refusal(code: int, complaint: str, data: bytes, syntax: str, name: str) -> InputError:
    offset = re.findall(r"Byte(?:Position|Span)\((\d+)", complaint)
    if code != owl_text_parser.REFUSED or not offset:
        return InputError(
            f"{name}: cannot read this as {syntax}: {_failure(complaint)}. "
            "Fix that, or save the file as RDF/XML in Protégé."
        )
    start = int(offset[-1])
    line = data.count(b"\n", 0, start) + 1
    rest = data[start:].strip().partition(b"\n")[0].decode(errors="replace")
    if not rest:
        cause = "the file is cut off, or lacks a closing bracket. Get a whole copy of it"
    elif "undefined prefix" in complaint:
        prefix = "".join(re.findall(r"^([\w.-]*):", rest))
        example = _DECLARATIONS[syntax].format(prefix, "http://example.org/").strip()
        cause = f"the prefix {prefix}: is not declared. Add a line such as {example} at the top"
    else:
        cause = f"{rest[:60]!r} does not belong here. Fix it there, or export the file again"
    return InputError(f"{name}, line {line}: cannot read this as {syntax}: {cause}.")


def _failure(complaint: str) -> str:
    """Why the parser stopped, where it gives no place."""
    if "PosOverflow" in complaint:
        return "a cardinality is too large"
    if "skipping" in complaint:
        return "the axioms after the comment '# General axioms' are not in functional syntax"
    if not complaint.strip() or "overflow" in complaint:
        return "an expression nests too deeply, or the file is too large for the memory"
    return f"the parser failed ({complaint.strip().splitlines()[-1][:200]})"
