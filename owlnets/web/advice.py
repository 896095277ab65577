"""The library's messages name options of the command line. The page names its own controls."""

import re

_CONTROLS = {
    "--update-url": "the update address under Source",
    "--graph": "“Named graphs to read” under Source",
    "--contact": "the contact under Source",
    "--auth": "login under Source",
    "add --check": "tick “Wait for HermiT”",
    "with --node": "by clicking them in the query graph",
    "Reject or delete these rows": "Reject these links",
}
_OPTION = r"(?<![\w-])--[a-z][a-z-]+"
_FOR_A_TERMINAL = re.compile(rf"{_OPTION}|`owlnets |\b[Ii]n Python\b|\bOWLNETS_")
# These are options of `serve` too, and the page has no control for them.
_OF_SERVE = re.compile(r"--(allow-service|timeout|retries|page-size|http-method|header(?= '))\b")
_ASIDE = re.compile(r" \((?:[^()]|\(\))*\)")
_SENTENCE_END = re.compile(r"(?<=[.?])(?=\s+[A-Z`])")


def for_the_page(message: str) -> str:
    """Advice that only a terminal can follow is left out. The first sentence, the cause, stays."""
    message = _ASIDE.sub(
        lambda aside: "" if _FOR_A_TERMINAL.search(aside[0]) else aside[0], message
    )
    message = message.replace(" with `owlnets load`", " into a store")
    for option, control in _CONTROLS.items():
        message = re.sub(rf"{option}(, such as( --node \w+)+)?(?![\w-])", control, message)
    cause, *rest = _SENTENCE_END.split(message)
    kept = [each for each in rest if not _FOR_A_TERMINAL.search(_OF_SERVE.sub("", each))]
    return _OF_SERVE.sub(r"the workbench's start option \g<0>", "".join([cause, *kept]))
