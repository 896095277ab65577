from .edge_types import EdgeType as EdgeType
from .edge_types import Template as Template
from .entailment import Entailment as Entailment
from .links import Links as Links
from .links import as_links as as_links
from .links import read_links as read_links
from .network import Network as Network
from .schema import Schema as Schema
