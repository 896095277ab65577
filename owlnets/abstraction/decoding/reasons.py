"""Why an axiom, or a part of one, gives no edge."""

TRIVIAL = "true of everything"
NO_CLASS = "names only a built-in class, such as owl:Thing"
GENERAL = "says nothing of any one named class"
NO_FORM = "no edge can say this"
DATA = "about data values"
ANONYMOUS = "about an anonymous individual"
DEPRECATED = "about a deprecated term"
MINTED = "about a helper class that write-back made"
FILTERED = "outside the filters"
FOR_ENTAILMENT = "about properties; --entailed uses it"
PROPERTIES = "about properties"
RULE = "a SWRL rule"

CYCLIC_LIST = "malformed: a list that loops"
BROKEN_LIST = "malformed: a list with a missing or repeated part"
CYCLIC_EXPRESSION = "malformed: an expression that contains itself"
NO_PROPERTY = "malformed: a restriction without exactly one property"
NO_FILLER = "malformed: a restriction without a filler or a number"
NO_EXPRESSION = "malformed: not a class expression"
TOO_DEEP = "malformed: nested past the limit"
TOO_LARGE = "malformed: expands past the limit"


def not_kept(choice: str) -> str:
    return f"not a plain fact; add --keep {choice}"
