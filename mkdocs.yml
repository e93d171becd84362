site_name: scenarist
site_description: A compiler, linter and engine for tabletop game scenarios written as text
site_dir: build/site
use_directory_urls: false

theme:
  name: readthedocs
  highlightjs: false # It would be fetched from another server.
  navigation_depth: 2
extra_css: [site.css]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - index.md
  - Learn:
      - first-scenario.md
      - new-game.md
      - cookbook.md
  - Write:
      - language.md
      - library.md
      - wargame.md
      - Wizard Kings: wizard-kings.md
      - wizard-kings-maps.md
      - looks.md
      - yaml.md
      - editors.md
  - Check:
      - lint.md
      - Tests: testing.md
      - bots.md
      - balance.md
      - study.md
      - learning.md
      - bundled-balance.md
  - Play:
      - playing.md
      - sending.md
      - catalogue.md
  - Look up:
      - commands.md
      - codes.md
      - python.md
      - formats.md
      - performance.md
      - limits.md
      - compatibility.md
      - architecture.md
