import { createRequire } from "node:module";
import { argv } from "node:process";

// The project has no node_modules, so these are found beside ESLint itself.
const require = createRequire(argv[1]);

export default [
  { ignores: [".*/", "!.ci/", "build/", "playground/", "work/"] },
  require("@eslint/js").configs.recommended,
  {
    languageOptions: { globals: require("globals").browser },
    rules: {
      eqeqeq: "error",
      "no-empty": ["error", { allowEmptyCatch: true }],
      "no-var": "error",
      "prefer-const": "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      // Text stays text: Python writes the HTML, and a script sets only textContent.
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
  { files: ["**/worker.js"], languageOptions: { globals: require("globals").worker } },
  { files: ["tests/**"], languageOptions: { globals: require("globals").node } },
];
