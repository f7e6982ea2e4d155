name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Ubuntu 24.04 forbids the user namespaces from which Chromium makes its sandbox.
      - run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      # The tests install a control plane with the runner's conda.
      - run: .ci/run

  portable:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: cargo build --locked
      - run: .ci/portable target/debug/argogate

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends buildah umoci dnsmasq-base
      - run: .ci/static-binary target/argogate
      - run: sudo .ci/image --binary target/argogate
