# Checks the scenarios, and searches the handler, on every push. The repository holds the .deb
# that `cpack` made, in tools/.
name: idemsim
on: [push, pull_request]
jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install --yes ./tools/idemsim_*.deb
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
