# On every push, checks the scenarios and searches for faults that break the handler.
# It expects idemsim's tarball in the repository's tools/ folder.
name: idemsim
on: [push, pull_request]
jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: |
          tar xzf tools/idemsim-*.tar.gz --directory "$RUNNER_TEMP" --strip-components 1
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - run: idemsim check scenarios/ --format junit > idemsim.xml
      - run: >
          idemsim explore baseline --strategy handler.lua
          --config src/main/resources/application.yml --max-duration 1h --save found/
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: idemsim
          path: |
            idemsim.xml
            found/
