// Preloaded into every Node process of a suite. It is the switch that mutated files ask, and in the process of Jest or
// Vitest it starts the driver in place of their command line.
const { appendFileSync, readFileSync, realpathSync } = require("node:fs");
const Module = require("node:module");

function currentTest(scope) {
  const vitest = scope.__vitest_worker__;
  if (vitest) {
    const titles = [];
    for (let task = vitest.current; task && !("filepath" in task); task = task.suite) titles.unshift(task.name);
    return [vitest.filepath, vitest.current?.type === "test" ? titles.join(" ") : ""];
  }
  const jest = scope[Symbol.for("$$jest-matchers-object")]?.state;
  return [jest?.testPath, jest?.currentTestName];
}

// An endless loop is left by an error, which saves waiting for the runner and starting it again.
function loopGuard() {
  const spent = () => process.cpuUsage().user / 1e6;
  let hits = 0;
  let deadline;
  return () => {
    if (++hits % 50_000) return;
    deadline ??= spent() + Number(readFileSync(`${__dirname}/limit`, "utf8"));
    if (spent() < deadline) return;
    appendFileSync(`${__dirname}/endless`, "");
    throw new Error("This mutant does not end");
  };
}

// On `process`, which is all that Jest's sandbox shares with this file.
process.gateSwitch = (scope) => {
  const active = readFileSync(`${__dirname}/active`, "utf8");
  const chosen = Number(active);
  const noted = new Set();
  const guard = loopGuard();
  return (number) => {
    if (active === "watch" || (number === chosen && !noted.size)) {
      const [file, name] = currentTest(scope);
      const key = `${number} ${file} ${name}`;
      if (!noted.has(key)) appendFileSync(`${__dirname}/reached`, JSON.stringify([number, file ?? "", name ?? ""]) + "\n");
      noted.add(key);
    }
    if (number === chosen) guard();
    return number === chosen;
  };
};

const pipes = process.env.GATE_PIPES;
const runner = /[\\/](jest|vitest)(?:\.m?js)?$/.exec(process.argv[1] ?? "");
if (pipes && runner) {
  delete process.env.GATE_PIPES;
  Module.runMain = () => require("./gate_driver.cjs")(runner[1], realpathSync(process.argv[1]), pipes);
}
