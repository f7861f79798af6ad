project = "nx_exchangeable"
copyright = "2027, the nx_exchangeable developers"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
autodoc_typehints = "none"
autodoc_member_order = "bysource"
default_role = "literal"
myst_heading_anchors = 3
html_theme_options = {"page_width": "1100px"}
