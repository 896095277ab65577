"""The manual as a site. From the repository's root: `sphinx-build -W -c docs . site`.

The pages stay plain Markdown: the README is the front page, and its links make the menu.
"""

import re

from owlnets.version import __version__

project = "owlnets"
release = __version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_click"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/**"]
# Naming the large folders saves walking through them.
exclude_patterns = [".*", "site", "owlnets", "tests"]
myst_heading_anchors = 3
default_role = "code"

autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_use_type_comments = False
napoleon_google_docstring = False
napoleon_use_ivar = True
# Types are in the signatures, so this section is prose.
napoleon_custom_sections = ["Returns"]

html_theme = "furo"
html_title = f"owlnets {release}"
html_show_copyright = False
html_copy_source = False
templates_path = ["templates"]
html_additional_pages = {"index": "index.html"}


def add_menu(app, name, source):
    if name == root_doc:
        manual = source[0].partition("\n## Manual\n")[2]
        pages = dict.fromkeys(re.findall(r"\]\(([\w/-]+)\.(?:md|rst)\)", manual))
        source[0] += "\n".join(["\n```{toctree}", ":hidden:", *pages, "```"])


def setup(app):
    app.connect("source-read", add_menu)
