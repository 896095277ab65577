from .filling import to_owl as to_owl
from .owl import Owl as Owl
from .records import Run as Run
from .records import runs as runs
from .records import undo as undo
from .writing import Refused as Refused
from .writing import write_back as write_back
