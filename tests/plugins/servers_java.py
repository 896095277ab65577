"""Jena's real engine and RDF4J's real parser, from Debian's packages, behind `java/Front.java`."""

import contextlib
import shutil
import zipfile
from pathlib import Path

import pyoxigraph as ox
import pytest
import requests

from tests.needs import missing
from tests.plugins.servers import Server, free_port, quads_of, running

QUERY_SECONDS, LIFE_SECONDS = 60, 3600

_JARS = Path("/usr/share/java")
_LIBRARIES = """
    jena-arq jena-base jena-core jena-iri jena-tdb2 jena-dboe-base jena-dboe-index
    jena-dboe-storage jena-dboe-trans-data jena-dboe-transaction
    rdf4j-model rdf4j-model-api rdf4j-model-vocabulary rdf4j-query rdf4j-queryalgebra-model
    rdf4j-queryparser-api rdf4j-queryparser-sparql rdf4j-rio-api rdf4j-rio-datatypes
    rdf4j-rio-languages rdf4j-rio-trig rdf4j-rio-turtle rdf4j-util
    commons-codec commons-compress commons-csv commons-io commons-lang3 commons-text
    dexx.collection gson guava httpclient httpcore jackson-annotations jackson-core
    jackson-databind jakarta.json-api jaxb-api jsonld-java protobuf slf4j-api slf4j-nop thrift
    titanium-json-ld
"""
_CLASS_PATH = [_JARS / f"{name}.jar" for name in _LIBRARIES.split()]
NEEDS = "needs a JDK, and Debian's libapache-jena-java and librdf4j-java"


def is_installed():
    return bool(shutil.which("javac")) and all(jar.exists() for jar in _CLASS_PATH)


@contextlib.contextmanager
def front(folder):
    """The address of a running `Front`, whose files go in `folder`."""
    # Debian's build looks for these messages in another package than the one that holds them.
    with zipfile.ZipFile(_JARS / "jena-core.jar") as jar:
        jar.extractall(folder, [name for name in jar.namelist() if "/ext/xerces/" in name])
    class_path = ":".join(map(str, [folder / "org/apache/jena/ext", *_CLASS_PATH]))
    port, program = free_port(), Path(__file__).parent / "java" / "Front.java"
    java = ["java", "-Xmx512m", "-XX:+UseSerialGC", "-cp", class_path]
    command = [*java, program, *map(str, (port, QUERY_SECONDS, LIFE_SECONDS))]
    with running(command, folder, f"http://127.0.0.1:{port}/memory/sparql"):
        yield f"http://127.0.0.1:{port}"


class Jena(Server):
    @classmethod
    def at(cls, base, dataset):
        return cls(f"{base}/{dataset}/sparql", f"{base}/{dataset}/update")

    def load(self, data, graph=None):
        """As `Oxigraph.load`."""
        body = ox.serialize(quads_of(data, graph), format=ox.RdfFormat.N_QUADS)
        reply = requests.post(self.url.replace("/sparql", "/data"), body)
        assert reply.ok, reply.text
        return self

    def clear(self):
        self.update("DROP ALL")
        return self


@pytest.fixture(scope="session")
def java_front(tmp_path_factory):
    if not is_installed():
        missing(NEEDS)
    with front(tmp_path_factory.mktemp("jena")) as base:
        yield base


@pytest.fixture
def jena(java_front):
    """In memory, as `fuseki-server --mem` keeps it."""
    return Jena.at(java_front, "memory").clear()


@pytest.fixture
def jena_tdb(java_front):
    return Jena.at(java_front, "tdb").clear()


@pytest.fixture
def jena_union(java_front):
    """TDB2 with `unionDefaultGraph`. No query sees its own default graph."""
    return Jena.at(java_front, "union").clear()
