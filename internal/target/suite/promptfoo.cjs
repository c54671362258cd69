// A promptfoo extension that cuts a suite down to the cases of a rerun. promptfoo's own filters cannot
// select a test that has no description, or one cell of its table.
const { isDeepStrictEqual } = require("node:util");
// cells are the table's cells, from an earlier round. Without them there are only the cases' ids.
const { cells, ids } = require("./rerun.json");

module.exports.select = (hook, context) => {
  if (hook !== "beforeAll") return;
  const { suite } = context;
  // The suite's own extensions may add tests, so this one takes another turn after them.
  const self = suite.extensions.find((extension) => extension.endsWith("argate-rerun.cjs:select"));
  if (self && suite.extensions.at(-1) !== self) {
    suite.extensions.push(self);
    return;
  }
  const candidates = candidatesOf(suite);
  if (candidates.length === 0 || testsDependOnOthers(suite, candidates)) return;
  const chosen = cells ? byCell(suite, candidates) : candidates.filter(mayHaveId);
  const scenarios = chosen.filter((c) => c.scenario).map((c) => ({ ...c.scenario, config: [c.config], tests: [c.test] }));
  return { suite: { ...suite, tests: chosen.filter((c) => !c.scenario).map((c) => c.test), scenarios } };
};

// A candidate is a test, with what it inherits from defaultTest and its scenario.
function candidatesOf(suite) {
  const candidate = (test, scenario, config) => {
    const layers = [suite.defaultTest, config, test];
    const merged = (key) => Object.assign({}, ...layers.map((layer) => layer?.[key]));
    const description = test.description ?? (scenario && (config.description ?? suite.defaultTest?.description));
    const assertions = layers.flatMap((layer) => layer?.assert ?? []);
    return { test, scenario, config, description, assertions, vars: merged("vars"), options: merged("options") };
  };
  return [
    ...(suite.tests ?? []).map((test) => candidate(test)),
    ...(suite.scenarios ?? []).flatMap((scenario) =>
      scenario.config.flatMap((config) => (scenario.tests ?? [{}]).map((test) => candidate(test, scenario, config))),
    ),
  ];
}

function testsDependOnOthers(suite, candidates) {
  return (
    suite.prompts.some((prompt) => String(prompt.raw).includes("_conversation")) ||
    candidates.some((candidate) => candidate.options.storeOutputAs)
  );
}

const text = (description) => String(description ?? "").trim();

const mayHaveId = (candidate) => ids.some((id) => id.startsWith(text(candidate.description)));

// byCell returns a copy of a test for each of its vars' values and providers that is wanted, held to those prompts.
function byCell(suite, candidates) {
  const copies = new Map();
  for (const cell of cells) {
    for (const candidate of closest(candidates, cell)) {
      const vars = { ...candidate.test.vars, ...chosenValues(candidate, cell) };
      const column = columnOf(suite, candidate, cell);
      const key = JSON.stringify([candidates.indexOf(candidate), vars, column?.provider]);
      if (!copies.has(key)) {
        const held = column && { providers: [column.provider], prompts: [] };
        copies.set(key, { ...candidate, test: { ...candidate.test, vars, ...held } });
      }
      if (column) copies.get(key).test.prompts.push(column.prompt);
    }
  }
  return [...copies.values()];
}

// closest allows for vars that promptfoo loaded, computed or redacted, so that they differ from the test's.
function closest(candidates, cell) {
  const namesakes = candidates.filter((candidate) => text(candidate.description) === text(cell.description));
  const distances = namesakes.map((candidate) => {
    const vars = { ...candidate.vars, ...chosenValues(candidate, cell) };
    return Object.keys({ ...vars, ...cell.vars }).filter((name) => !isDeepStrictEqual(vars[name], cell.vars?.[name])).length;
  });
  const least = distances.reduce((a, b) => Math.min(a, b), Infinity);
  return namesakes.filter((_, i) => distances[i] === least);
}

// chosenValues picks the cell's value from each var that is a list, of which promptfoo makes a test for each.
function chosenValues(candidate, cell) {
  if (candidate.options.transformVars) return {};
  const isChosen = ([name, value]) => Array.isArray(candidate.vars[name]) && candidate.vars[name].includes(value);
  return Object.fromEntries(Object.entries(cell.vars ?? {}).filter(isChosen));
}

// columnOf names the cell's provider and prompt. It returns nothing if the test needs every column.
function columnOf(suite, candidate, cell) {
  const comparesColumns = candidate.assertions.some((assertion) => /select-best|max-score/.test(assertion.type));
  const isKnown =
    suite.providers.some((provider) => (provider.label || provider.id()) === cell.provider) &&
    suite.prompts.some((prompt) => prompt.label === cell.prompt);
  return isKnown && !comparesColumns ? cell : undefined;
}
