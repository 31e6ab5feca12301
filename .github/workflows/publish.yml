# Main goes to GitHub Pages. A tag that starts with `v` becomes a release. `docs/hosting.md` has the set-up.
name: Publish

on:
  push:
    branches: [main]
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

concurrency: publish-${{ github.ref }}

jobs:
  site:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends clang llvm
      - run: make dist
      - uses: actions/upload-artifact@v7
        with:
          name: release-site
          path: dist.zip
      - uses: actions/upload-pages-artifact@v5
        with:
          path: dist

  pages:
    # Unless it is told otherwise, GitHub lets only the default branch deploy.
    if: github.ref_type == 'branch'
    needs: site
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

  command-line:
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: make cli-archive
      - run: echo "SELECT 6 * 7" | target/bin/deltalab run --json - | grep --fixed-strings '[[42]]'
      - uses: actions/upload-artifact@v7
        with:
          name: release-command-line
          path: target/deltalab-*.tar.gz

  release:
    needs: [site, command-line]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: release-*
          merge-multiple: true
      # A release that was made on GitHub's own page exists already.
      - run: gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
      - run: gh release upload "$GITHUB_REF_NAME" dist.zip deltalab-*.tar.gz --clobber
