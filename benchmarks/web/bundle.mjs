// The other packages need a bundler, and crystals-kyber also needs parts of Node. Ours stays out.
import { build } from "esbuild";

await build({
  entryPoints: ["page.mjs"],
  outfile: "bundle.js",
  bundle: true,
  external: ["./kemgen/*", "fs"],
  alias: { crypto: "./node_parts.mjs" },
  inject: ["./node_parts.mjs"],
  logLevel: "error",
});
