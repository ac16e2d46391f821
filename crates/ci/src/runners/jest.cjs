// The order of one test run, for `jest --testSequencer`. Made by faultrank.
const { resolve } = require("node:path");

module.exports = class Sequencer {
  // A file that was not listed runs last or, if the order is partial, not at all.
  sort(tests) {
    const ranks = new Map(files.map((file, rank) => [resolve(file), rank]));
    const rank = (test) => ranks.get(test.path) ?? files.length;
    const chosen = tests.filter((test) => !isPartial || ranks.has(test.path));
    if (chosen.length === 0 && files.length > 0) {
      throw new Error("faultrank's order names none of Jest's files; list them where Jest runs");
    }
    return chosen.sort((a, b) => rank(a) - rank(b));
  }

  // faultrank's store keeps the results.
  cacheResults() {}
};
