"""A script: OWL functional or Manchester syntax on standard input, and OWL/XML on standard output.

It runs in a process of its own, since horned-owl panics or overflows its stack on some input. The
first line of the output is the prefixes, as JSON. horned-owl follows no import.
"""

import json
import sys
from typing import Any

REFUSED = 3


def main(serialization: Any) -> None:
    import pyhornedowl

    try:
        text = sys.stdin.buffer.read().decode()
        ontology = pyhornedowl.open_ontology_from_string(text, serialization)
    except ValueError as error:
        sys.stderr.buffer.write(str(error).encode())
        sys.exit(REFUSED)
    prefixes = dict(iter(ontology.prefix_mapping))
    # With prefixes, horned-owl writes abbreviated IRIs where full ones belong.
    for prefix in prefixes:
        ontology.prefix_mapping.remove_prefix(prefix)
    sys.stdout.buffer.write(f"{json.dumps(prefixes)}\n{ontology.save_to_string('owx')}".encode())


if __name__ == "__main__":
    main(sys.argv[1])
