// webtorrent is bundled, as patched: from npm it would bring native addons and an install script.
export { library as default } from "../../tools/tsup/library.ts";
