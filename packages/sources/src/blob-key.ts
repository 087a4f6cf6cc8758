/** The key that a blob of a model store has at this path. It is the same for every model, and wherever the store is. */
export function blobKeyAt(path: string): string {
  return `ollama://${path.split("/").slice(-2).join("/")}`;
}
