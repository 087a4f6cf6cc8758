// The services' stand-ins are test code, which has no types. The file beside this one gives those that are used here.
export { digestOf, startHub, startS3, startWebFolder } from "../../packages/sources/test/stand-ins.ts";
