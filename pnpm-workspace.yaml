packages:
  - apps/*
  - packages/*
  - tools

# The root package has no dependencies, so that a stray `npm install` has nothing to corrupt.
# The tools live in tools/package.json and are hoisted for every package to use.
publicHoistPattern:
  - "@arethetypeswrong/cli"
  - "@biomejs/biome"
  - "@changesets/cli"
  - "@types/node"
  - esbuild
  - fast-check
  - knip
  - postject
  - publint
  - tsup
  - turbo
  - typescript
  - vitest

ignoredBuiltDependencies:
  - esbuild

# raycast-downloader's optional peer, @raycast/api, needs Node 22 and must stay out of the workspace.
autoInstallPeers: false

# What these change in webtorrent, and why, is in packages/torrent/patches/README.md.
patchedDependencies:
  bencode@2.0.3: packages/torrent/patches/bencode@2.0.3.patch
  bencode@4.0.1: packages/torrent/patches/bencode@4.0.1.patch
  bittorrent-tracker@11.2.3: packages/torrent/patches/bittorrent-tracker@11.2.3.patch
  cross-fetch-ponyfill@1.0.3: packages/torrent/patches/cross-fetch-ponyfill@1.0.3.patch
  webtorrent@3.0.21: packages/torrent/patches/webtorrent@3.0.21.patch

# "-" leaves out a dependency whose import a patch has removed. Several bring native addons.
overrides:
  bittorrent-tracker>@thaunknown/simple-peer: "-"
  bittorrent-tracker>@thaunknown/simple-websocket: "-"
  bittorrent-tracker>bufferutil: "-"
  bittorrent-tracker>utf-8-validate: "-"
  bittorrent-tracker>ws: "-"
  webtorrent>@silentbot1/nat-api: "-"
  webtorrent>@thaunknown/simple-peer: "-"
  webtorrent>create-torrent: "-"
  webtorrent>fs-chunk-store: "-"
  webtorrent>load-ip-set: "-"
  webtorrent>utp-native: "-"
