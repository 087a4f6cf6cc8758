export { library as default } from "../../tools/tsup/library.ts";
