site_name: glmref
site_description: An encyclopedia of algorithms for generalized linear models in which everything runs
copyright: glmref is under the MIT licence. Formulas are set in STIX Two Math, under the SIL Open Font License.
use_directory_urls: false
hooks: [glmref/book/hook.py]
exclude_docs: /theme/

# The hook adds the cards after the catalogue. A page of docs/ that is not listed here joins the
# section that is named after its folder, as the course's weeks and the arena's problems do.
nav:
  - Home: index.md
  - Guides:
      - guides/fitting.md
      - guides/frames.md
      - guides/formulas.md
      - guides/penalties.md
      - guides/streams.md
      - guides/scikit-learn.md
      - guides/comparing.md
      - guides/failures.md
      - guides/differences.md
  - Course:
      - Overview: course/index.md
  - Arena:
      - Overview: arena/index.md
      - arena/choosing.md
      - arena/methods.md
  - Notation: notation.md
  - Catalogue: catalogue.md
  - Reference:
      - API: api.md
      - Commands: commands.md
      - Performance: performance.md
      - Contributing: contributing.md

validation:
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  custom_dir: docs/theme/site
  font: false
  logo: assets/logo.svg
  favicon: assets/logo.svg
  features:
    - content.code.copy
    - navigation.footer
    - search.highlight
    - toc.follow
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: {icon: material/weather-night, name: Switch to the dark theme}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: {icon: material/white-balance-sunny, name: Switch to the light theme}

extra:
  generator: false
extra_css: [assets/book.css, assets/math.css, assets/print.css]
extra_javascript: [assets/access.js, assets/print.js]

markdown_extensions:
  - admonition
  - attr_list
  - def_list
  - footnotes
  - md_in_html
  - sane_lists
  - tables
  - toc: {permalink: true, toc_depth: 3}
  - pymdownx.details
  - pymdownx.highlight: {pygments_lang_class: true}
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      custom_templates: docs/theme
      handlers:
        python:
          options:
            docstring_style: google
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            show_root_heading: true
            show_source: false
