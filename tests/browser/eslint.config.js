import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["reports/**"], languageOptions: { globals: globals.browser, sourceType: "script" } },
  { files: ["playground/page/**"], languageOptions: { globals: globals.browser } },
  { files: ["playground/*.js"], languageOptions: { globals: globals.node } },
  // A test runs in Node, and some of its functions run in the page.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
