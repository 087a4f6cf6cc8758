import { testPageIn } from "./suite.js";

testPageIn("chromium");
