// The order of one test run, for Vitest's `sequence.sequencer`. Made by faultrank.
import { resolve } from "node:path";
import { BaseSequencer } from "vitest/node";

export default class Sequencer extends BaseSequencer {
  // A file that was not listed runs last or, if the order is partial, not at all.
  async sort(specifications) {
    const ranks = new Map(files.map((file, rank) => [resolve(this.ctx.config.root, file), rank]));
    const rank = (specification) => ranks.get(resolve(specification.moduleId)) ?? files.length;
    const chosen = specifications.filter((own) => !isPartial || rank(own) < files.length);
    if (chosen.length === 0 && files.length > 0 && !specifications.some((own) => own.project.name)) {
      throw new Error("faultrank's order names none of Vitest's files; list them where Vitest runs");
    }
    return chosen.sort((a, b) => rank(a) - rank(b));
  }
}
