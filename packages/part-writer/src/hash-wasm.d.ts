// The package's small builds have no types of their own. Its main one holds twenty other algorithms.
declare module "hash-wasm/dist/*.umd.min.js" {
  const library: typeof import("hash-wasm");
  export default library;
}
