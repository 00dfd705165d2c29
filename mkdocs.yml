site_name: nembed
strict: true
use_directory_urls: false
exclude_docs: /tools/
hooks: [docs/tools/hooks.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false
extra_css: [style.css]

markdown_extensions:
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            extensions: [docs/tools/docstrings.py]
            docstring_style: numpy
            docstring_options: { warn_unknown_params: false, warn_missing_types: false }
            docstring_section_style: list
            inherited_members: true
            filters: ["!^_", "!_$"]
            heading_level: 3
            show_root_heading: true
            show_bases: false
            show_source: false

nav:
  - nembed: README.md
  - getting-started.md
  - Guides:
      - guides/single-cells.md
      - guides/cytometry.md
      - guides/embeddings.md
      - guides/spikes.md
      - guides/tables.md
      - guides/genotypes.md
      - guides/large-data.md
      - guides/serving.md
      - guides/r.md
      - guides/migration.md
      - parameters.md
  - How it works:
      - methods/maps.md
      - methods/counts.md
      - methods/search.md
      - methods/starts.md
      - methods/batches.md
      - methods/clusters.md
      - methods/new-samples.md
      - methods/time.md
      - architecture.md
  - Reference:
      - reference/command.md
      - reference/python.md
      - reference/rust.md
      - reference/input.md
      - reference/formats.md
      - reference/pictures.md
      - reference/scores.md
      - reference/model-file.md
      - reference/platforms.md
      - CHANGELOG.md
  - Benchmarks:
      - benchmarks/speed.md
      - benchmarks/wide.md
      - benchmarks/counts.md
      - benchmarks/spikes.md
      - benchmarks/starts.md
      - benchmarks/global.md
      - benchmarks/batches.md
      - benchmarks/clusters.md
      - benchmarks/new-samples.md
      - benchmarks/variants.md
