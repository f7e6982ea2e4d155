# A tag such as v1.2.3 publishes the binaries, the image and the chart.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  build:
    needs: ci
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, platform: linux-amd64}
          - {runner: ubuntu-24.04-arm, platform: linux-arm64}
          - {runner: macos-15, platform: darwin-arm64}
          - {runner: macos-15-intel, platform: darwin-amd64}
          - {runner: windows-2025, platform: windows-amd64, suffix: .exe}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 75
    defaults:
      run:
        shell: bash
    env:
      PLATFORM: ${{ matrix.platform }}
      PROGRAM: argogate${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: mkdir out
      - name: Build the static binary and the image
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install --yes --no-install-recommends buildah umoci dnsmasq-base
          .ci/static-binary argogate
          sudo .ci/image --binary argogate
          sudo tar --create --file "out/image-$PLATFORM.tar" --directory target/image/oci .
      - name: Build the binary
        if: runner.os != 'Linux'
        env:
          # So that it needs no Visual C++ runtime.
          RUSTFLAGS: ${{ runner.os == 'Windows' && '-C target-feature=+crt-static' || '' }}
        run: cargo build --release --locked && cp "target/release/$PROGRAM" .
      - run: .ci/portable "$PROGRAM"
      - name: Check the tag against the version, and pack
        run: |
          test "$(./argogate --version)" = "argogate ${GITHUB_REF_NAME#v}"
          tar --create --gzip --file "out/argogate-$PLATFORM.tar.gz" "$PROGRAM" LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: out

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      attestations: write
      contents: write
      id-token: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: out
          merge-multiple: true
      - name: Publish the image
        run: |
          buildah login --username "$GITHUB_ACTOR" --password-stdin ghcr.io <<<"$GH_TOKEN"
          buildah manifest create argogate
          for archive in out/image-*.tar; do
            buildah manifest add argogate "oci-archive:$archive"
          done
          buildah manifest push --all argogate "docker://ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}"
      - name: Publish the chart
        run: |
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          helm package charts/argogate
          helm push "argogate-${GITHUB_REF_NAME#v}.tgz" "oci://ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts"
      - uses: actions/attest-build-provenance@v3
        with:
          subject-path: out/argogate-*.tar.gz
      # .github/download.sh relies on these names.
      - name: Publish the binaries
        working-directory: out
        run: |
          sha256sum argogate-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes argogate-*.tar.gz SHA256SUMS
