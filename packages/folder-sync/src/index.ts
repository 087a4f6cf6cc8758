export { type ActionOptions, type ActionRunner, createActionRunner } from "./actions/runner.js";
