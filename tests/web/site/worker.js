import * as lib from "./node_modules/kemgen-wasm/lib/index.js";
import { report } from "./scenarios.js";

onmessage = ({ data }) => report(lib, data).then(postMessage, (error) => postMessage(`${error}`));
