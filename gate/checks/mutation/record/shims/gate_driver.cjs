// Keeps Jest or Vitest loaded, with the options of the suite's own command, and runs the files that Gate asks for.
const { appendFileSync, createReadStream } = require("node:fs");
const { createRequire } = require("node:module");
const { dirname, join } = require("node:path");
const { createInterface } = require("node:readline");
const { pathToFileURL } = require("node:url");

// Each gives the suite's `files`, and `run(files)`, which resolves to {file, seconds, passed, failed, said} for each.
// In `failed`, an empty name stands for the file itself.
const drivers = {
  async jest(program, words) {
    const jest = createRequire(program)("jest-cli");
    const core = createRequire(createRequire(program).resolve("jest-cli"))("@jest/core");
    const given = await jest.buildArgv(words);
    const options = { ...given, runInBand: true, maxWorkers: undefined, coverage: false, collectCoverage: false };
    Object.assign(options, { bail: 0, json: false, outputFile: undefined, watch: false, watchman: false, silent: true });
    const start = (more) => core.runCLI({ ...options, ...more }, given.projects ?? [process.cwd()]);
    let listed = "[]";
    const { log } = console;
    console.log = (text) => (listed = text); // Jest only prints the list
    await start({ listTests: true, json: true }).finally(() => (console.log = log));
    async function run(files) {
      const { results } = await start({ _: files, runTestsByPath: true, testPathPatterns: undefined });
      return results.testResults.map((file) => ({
        file: file.testFilePath,
        seconds: (file.perfStats.end - file.perfStats.start) / 1000,
        passed: file.numPassingTests,
        said: file.failureMessage ?? "",
        failed: file.testExecError ? [""] : file.testResults.filter((test) => test.status === "failed").map((test) => test.fullName),
      }));
    }
    return { run, files: JSON.parse(listed), isolated: true };
  },

  async vitest(program, words) {
    Object.assign(process.env, { TEST: "true", VITEST: "true", NODE_ENV: process.env.NODE_ENV ?? "test" });
    const api = await import(pathToFileURL(join(dirname(program), "dist/node.js")));
    const { filter, options } = api.parseCLI(["vitest", ...words]);
    const quiet = { run: true, watch: false, bail: 0, silent: true, reporters: [{}], coverage: { enabled: false } };
    const vitest = await api.createVitest("test", { ...options, ...quiet, typecheck: { enabled: false } });
    await (vitest.standalone ?? vitest.init).call(vitest);
    const every = await vitest.globTestSpecifications(filter);
    async function run(files) {
      const chosen = every.filter((each) => files.includes(each.moduleId));
      vitest.state.clearErrors();
      const { testModules, unhandledErrors } = await vitest.runTestSpecifications(chosen);
      const ran = testModules.filter((file) => chosen.some((each) => each.moduleId === file.moduleId));
      return ran.map((file) => {
        const tests = [...file.children.allTests("failed")];
        const failed = tests.map((test) => test.fullName);
        const suites = [file, ...file.children.allSuites()];
        const errors = [...suites.flatMap((suite) => suite.errors()), ...tests.flatMap((test) => test.result().errors)];
        const { duration, collectDuration, setupDuration, environmentSetupDuration } = file.diagnostic();
        return {
          file: file.moduleId,
          seconds: (duration + collectDuration + setupDuration + environmentSetupDuration) / 1000 || 0,
          passed: [...file.children.allTests("passed")].length,
          said: [...errors, ...unhandledErrors].map((error) => error?.message).join("\n"),
          failed: !failed.length && (!file.ok() || unhandledErrors.length) ? [""] : failed,
        };
      });
    }
    const files = every.map((each) => each.moduleId);
    return { run, files, isolated: vitest.projects.every((project) => project.config.isolate !== false) };
  },
};

module.exports = async (runner, program, pipes) => {
  process.env.NODE_ENV ??= "test";
  const reply = (message) => appendFileSync(`${pipes}.replies`, JSON.stringify(message) + "\n");
  const { run, ...greeting } = await drivers[runner](program, process.argv.slice(2));
  reply(greeting);
  for await (const line of createInterface({ input: createReadStream(`${pipes}.requests`) })) {
    try {
      reply({ files: await run(JSON.parse(line).files), error: "" });
    } catch (error) {
      reply({ files: [], error: String(error).split("\n")[0] });
    }
  }
  process.exit(0);
};
