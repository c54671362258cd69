// @ts-check
// Serves the functions of one JavaScript module to argate. docs/reference/functions.md has the protocol.
import { spawn } from "node:child_process";
import { Socket } from "node:net";
import { constants } from "node:os";
import { sep } from "node:path";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";

/** @typedef {(input: unknown, context: unknown) => unknown} Served */
/** @typedef {{call: number, function: string, input: unknown, context: unknown}} Call */

const REQUESTS = 3;
const REPLIES = 4;
const PLAIN_KINDS = ["Object", "Array", "String", "Number", "Boolean"];
const folder = process.cwd();

/**
 * Node cannot move a file descriptor, so the code runs in a child, where the protocol has two of its own.
 * That code, and its children, get no input and print to stderr.
 */
function relaunch() {
  const args = [...process.execArgv, process.argv[1], "serve"];
  const child = spawn(process.execPath, args, { stdio: ["ignore", 2, 2, 0, 1] });
  child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
}

/**
 * Reports whether a function's second parameter needs a value. A wrapper that takes (...args) passes both on.
 * @param {Function} served
 */
function takesContext(served) {
  return served.length > 1 || (served.length === 0 && /^[^(]*\(\s*\.\.\./.test(String(served)));
}

/**
 * Returns a function that has a second parameter only if the module's takes the context.
 * @param {Record<string, any>} module
 * @param {string} name
 * @returns {Served}
 */
function find(module, name) {
  const path = name.split(".");
  let owner;
  // What a CommonJS module exports may be only under default.
  let found = path[0] in module ? module : module.default;
  for (const key of path) {
    [owner, found] = [found, found?.[key]];
  }
  if (typeof found !== "function") {
    throw new TypeError(`the module exports no function named ${name}`);
  }
  const bound = found.bind(owner);
  return takesContext(found) ? (input, context) => bound(input, context) : (input) => bound(input);
}

/**
 * Joins the text that a generator or a stream yields.
 * @param {any} value
 * @returns {Promise<unknown>}
 */
async function settle(value) {
  if (!value?.[Symbol.asyncIterator] && value?.[Symbol.toStringTag] !== "Generator") {
    return value ?? null;
  }
  let text = "";
  for await (const piece of value) {
    if (typeof piece !== "string") {
      throw new TypeError(`the function must yield text, not ${inspect(piece)}`);
    }
    text += piece;
  }
  return text;
}

/**
 * Refuses what JSON.stringify would turn into {} or leave out, as an empty answer passes many checks.
 * @param {string} key
 * @param {any} value
 */
function onlyJSON(key, value) {
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  const isObject = typeof value === "object" && value !== null;
  const isInstance = kind === "Object" && Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype);
  const isOpaque = isInstance ? Object.keys(value).length === 0 : !PLAIN_KINDS.includes(kind);
  if (isObject ? isOpaque : key === "value" && ["function", "symbol"].includes(typeof value)) {
    const detail = value instanceof Error ? ` (${value.message})` : "";
    throw new TypeError(`the ${value.constructor?.name ?? kind}${detail} that the function returned has no JSON form; ` +
      "return text or plain data");
  }
  return key === "response" ? (value ?? null) : value;
}

/**
 * Gives what was thrown, with its causes and without our frames and Node's. An error's other
 * properties are left out, as those of an HTTP client hold the request's headers.
 * @param {unknown} error
 * @param {number} [depth]
 * @returns {string}
 */
function describe(error, depth = 0) {
  if (!(error instanceof Error)) {
    return typeof error === "string" ? error : inspect(error, { depth: 0 });
  }
  const stack = error.stack?.includes(error.message) ? error.stack : `${error}\n${error.stack ?? ""}`;
  const trace = stack
    .split("\n")
    .filter((line) => !/^\s+at .*(node:internal|argate-shim\.mjs)/.test(line))
    .join("\n")
    .replaceAll(`${pathToFileURL(folder)}/`, "")
    .replaceAll(`(${folder}${sep}`, "(");
  return error.cause && depth < 3 ? `${trace}\nCaused by ${describe(error.cause, depth + 1)}` : trace;
}

/**
 * Splits only at line feeds, where readline would split at U+2028 too.
 * @param {Socket} socket
 * @returns {AsyncGenerator<string>}
 */
async function* linesOf(socket) {
  let unfinished = "";
  for await (const chunk of socket.setEncoding("utf8")) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    yield* lines;
  }
}

async function serve() {
  const requests = new Socket({ fd: REQUESTS, readable: true, writable: false });
  const replies = new Socket({ fd: REPLIES, readable: false, writable: true });
  /**
   * The first line break ends whatever a launcher left unfinished.
   * @param {object} message
   */
  const send = (message) => new Promise((sent) => replies.write(`\n${JSON.stringify(message, onlyJSON)}\n`, sent));

  const { ARGATE_MODULE: file = "", ARGATE_FUNCTIONS: names = "" } = process.env;
  /** @type {Record<string, Served>} */
  let functions;
  try {
    const module = await import(pathToFileURL(file).href);
    functions = Object.fromEntries(names.split(" ").map((name) => [name, find(module, name)]));
  } catch (error) {
    await send({ ready: false, error: describe(error) });
    return;
  }
  await send({ ready: true, ignores_context: Object.values(functions).every((served) => served.length === 1) });
  for await (const line of linesOf(requests)) {
    /** @type {Call} */
    const { call, function: name, input, context } = JSON.parse(line);
    try {
      await send({ call, value: await settle(await functions[name](input, context)) });
    } catch (error) {
      const isAssertion = error instanceof Error && error.name === "AssertionError";
      await send({ call, error: describe(error), assertion: isAssertion ? error.message : undefined });
    }
  }
}

if (process.argv[2] === "serve") {
  process.argv.length = 2;
  await serve();
  process.exit(); // The code's own timers and connections would keep it alive.
} else {
  relaunch();
}
