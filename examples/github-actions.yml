# On every push, verifies the handler, and checks that the bugs found earlier stay repaired.
# It expects idemsim's tarball in the repository's tools/ folder. The handler states its error
# handler in settings{...}, since application.yml cannot show a DefaultErrorHandler bean.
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
      - run: >
          idemsim verify handler.lua --config src/main/resources/application.yml
          --save found/ --db verify.db --out verify.xml
      - if: ${{ !cancelled() }}
        run: idemsim report verify.db --format md >> "$GITHUB_STEP_SUMMARY"
      # repaired/ holds findings that an earlier `verify --save` wrote, and that you have committed.
      - if: ${{ !cancelled() && hashFiles('repaired/*.json') != '' }}
        run: >
          idemsim check repaired/ --strategy handler.lua --expect safe
          --config src/main/resources/application.yml --format junit > check.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: idemsim
          path: |
            verify.xml
            check.xml
            found/
