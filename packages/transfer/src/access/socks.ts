// A bundled CommonJS package that is loaded by `import()` itself has only a default export.
export { SocksClient } from "socks";
