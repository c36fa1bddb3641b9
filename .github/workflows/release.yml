# A tag such as v1.2.3 makes a draft release with binaries, wheels and npm tarballs. Nothing goes to a registry.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      # Each target is built on its own kind of machine, so that what is shipped has been run.
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ endsWith(matrix.target, 'musl') && 'musllinux_1_2' || '2014' }}
          working-directory: packaging
          args: --release --out ../wheels

      - name: Run the wheel's binary on a file that is cut
        run: |
          if [[ $TARGET == *musl ]]; then
            # pip refuses a musl wheel on this machine. The binary is static, so it runs.
            PATH=$PWD/target/$TARGET/release:$PATH
          else
            python -m pip install --no-index --find-links wheels loadlint
          fi
          if [[ $GITHUB_REF_TYPE == tag && $(loadlint --version) != "loadlint ${GITHUB_REF_NAME#v}" ]]; then
            echo "::error::The tag is not the version in Cargo.toml."
            exit 1
          fi
          git init --quiet "$RUNNER_TEMP/project"
          cd "$RUNNER_TEMP/project"
          mkdir src
          seq 20000 > src/CLAUDE.md
          git add src
          loadlint check --staged --format json > findings.json || (($? == 1))
          grep --quiet '"prefix-only"' findings.json

      - name: Pack the binary
        run: |
          name=loadlint-$TARGET
          mkdir dist "$name"
          cp wheels/*.whl dist
          cp -R README.md docs packaging/LICENSE-* "$name"
          if [[ $RUNNER_OS == Windows ]]; then
            cp "target/$TARGET/release/loadlint.exe" "$name"
            7z a "dist/$name.zip" "$name"
          else
            cp "target/$TARGET/release/loadlint" "$name"
            tar -czf "dist/$name.tar.gz" "$name"
          fi

      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  npm:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: built
          merge-multiple: true
      - name: Pack the npm packages
        run: |
          cd built
          for archive in *.tar.gz; do tar -xzf "$archive"; done
          for archive in *.zip; do unzip -q "$archive"; done
          binaries=()
          for binary in loadlint-*/loadlint*; do
            folder=${binary%/*}
            binaries+=("${folder#loadlint-}=$binary")
          done
          url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME
          node ../packaging/npm/assemble.mjs --out ../dist --url "$url" "${binaries[@]}"
      - uses: actions/upload-artifact@v6
        with:
          name: npm
          path: dist
          if-no-files-found: error

  vscode:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Pack the extension
        run: |
          npm --prefix packaging/vscode run package
          mv packaging/vscode/loadlint.vsix loadlint-vscode.vsix
      - uses: actions/upload-artifact@v6
        with:
          name: vscode
          path: loadlint-vscode.vsix
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [build, npm, vscode]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum loadlint-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes loadlint-* SHA256SUMS
