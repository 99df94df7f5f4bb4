// QuickJS's side of interpreter.py, evaluated in one scope with inline.cjs.

const { parse, stringify } = JSON;
const NODE_GLOBALS = `AbortController AbortSignal Blob Buffer Event EventTarget File FormData Headers
  Intl ReadableStream Request Response TextDecoder TextEncoder URL URLPattern URLSearchParams
  WebAssembly WebSocket clearImmediate clearInterval clearTimeout crypto fetch global navigator
  process queueMicrotask require setImmediate setInterval setTimeout structuredClone`;
const LOCALE_METHODS = [
  [String.prototype, "localeCompare toLocaleLowerCase toLocaleUpperCase"],
  [Number.prototype, "toLocaleString"],
  [BigInt.prototype, "toLocaleString"],
  [Date.prototype, "toLocaleString toLocaleDateString toLocaleTimeString"],
];

let needsNode = false;
let printed = "";
let promised = null;

// The flag outlasts a script's own `catch`, which must not turn a missing API into a verdict.
function askForNode() {
  needsNode = true;
  throw new ReferenceError("this needs Node");
}

function reserve(owner, names) {
  const trap = { get: askForNode, set: askForNode, enumerable: false, configurable: true };
  for (const name of names.split(/\s+/)) Object.defineProperty(owner, name, trap);
}

reserve(globalThis, NODE_GLOBALS);
reserve(RegExp, "$1 $2 $3 $4 $5 $6 $7 $8 $9 lastMatch");
for (const [owner, names] of LOCALE_METHODS) reserve(owner, names);

function print(...values) {
  printed += values.map((value) => (typeof value === "string" ? value : describe(value))).join(" ");
  printed += "\n";
}

const logger = new Proxy({}, { get: () => print });
Object.defineProperty(globalThis, "console", { value: logger, writable: true });
const cleanGlobals = globalsCleaner();
const compileText = (script) => compile(parse(script));

function failure(error, fault) {
  const isFatal = error instanceof InternalError && error.message === "out of memory";
  return { error: describe(error), fault: isFatal ? "unavailable" : fault };
}

function finish(answer) {
  let text;
  try {
    if (printed) answer.printed = printed;
    text = stringify(answer);
  } catch (error) {
    text = stringify(failure(error, "raised"));
  }
  if (needsNode) text = '{"needsNode":true}';
  needsNode = false;
  printed = "";
  cleanGlobals();
  return text;
}

/** A regex's test. Its text crosses as it is, since to parse JSON takes longer than most matches. */
function matches(pattern, flags, text) {
  const regex = remembered(`/${pattern}/${flags}`, () => new RegExp(pattern, flags));
  regex.lastIndex = 0;
  return regex.test(text);
}

/** The answer as JSON. Null means a promise: run the pending jobs, then call with no arguments. */
function run(script, args) {
  if (script === undefined) return finish(promised);
  let fault = "invalid";
  try {
    const compiled = remembered(script, compileText);
    fault = "raised";
    const value = args === null ? null : compiled(parse(args));
    if (typeof value?.then !== "function") return finish(answerOf(value));
    promised = { error: "returned a promise that never settles", fault: "unavailable" };
    value.then(
      (value) => (promised = answerOf(value)),
      (error) => (promised = failure(error, fault)),
    );
    return null;
  } catch (error) {
    return finish(failure(error, fault));
  }
}
