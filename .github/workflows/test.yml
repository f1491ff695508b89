name: Test

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
      # The spec belongs to E2B, so it is fetched and not kept in this repository.
      - name: Fetch E2B's OpenAPI document
        env:
          COMMIT: 54693ff353d2
          SHA256: 02786df8a1b125d2c8247a5ba21f74e528ec72122a3a2b5b79f6073036b6338b
        run: |
          dir="$RUNNER_TEMP/e2b"
          curl --fail --silent --show-error --location --retry 3 --create-dirs --output "$dir/openapi-2026-08.yml" \
            "https://raw.githubusercontent.com/e2b-dev/infra/$COMMIT/spec/openapi.yml"
          echo "$SHA256  $dir/openapi-2026-08.yml" | sha256sum --check
          echo "E2B_TEST_REFERENCE_DIR=$dir" >>"$GITHUB_ENV"
      # It uses sudo to install packages, and for the builds that really run.
      - run: .ci/run --all
