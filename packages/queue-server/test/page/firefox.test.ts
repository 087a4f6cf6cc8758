import { testPageIn } from "./suite.js";

testPageIn("firefox-esr");
