"""The manual as a site. From the repository's root: `sphinx-build -W -c docs . site`.

The pages stay plain Markdown: the README is the front page, and its links make the menu.
"""

import re

import click
from sphinx.util.logging import getLogger

import owlnets
from owlnets.cli import main

project = "owlnets"
release = owlnets.__version__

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


def name_commands(group):
    """Most click objects are called `command`, and only their group knows what users type."""
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        command.name = name
        if isinstance(command, click.Group):
            name_commands(command)


def check_reference(app, env):
    """Sphinx gives a name no entry, and no warning, if it cannot parse the signature."""
    documented = env.get_domain("py").objects
    for name in set(owlnets.__all__) - {"__version__"}:
        if f"owlnets.{name}" not in documented:
            getLogger(__name__).warning("The API reference lacks owlnets.%s", name)


def setup(app):
    name_commands(main)
    app.connect("env-check-consistency", check_reference)
    app.connect("source-read", add_menu)
