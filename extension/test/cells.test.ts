/** The panes of a %%port cell, and the blocks of edits in its text. */
import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { CellDrafts } from "../src/model/cellDrafts";
import { applyBlock, joinBody, splitBody, toBlock, withoutComment } from "../src/model/cellEdits";
import { EMPTY_REPORT } from "../src/model/report";
import type { Report } from "../src/model/report";

fc.configureGlobal({ seed: 1, numRuns: 500 });
const TITLE = "//%% hip edits v1";
const numbered = (changed: Record<number, string> = {}) =>
  Array.from({ length: 30 }, (_, at) => changed[at] ?? `line ${at};`).join("\n") + "\n";
const [BASE, EDITED] = [numbered(), numbered({ 10: "mine;" })];

function cell(base: string, text: string, end = "\n//%% end"): string {
  return `cuda;\n\n${TITLE}\n${toBlock(base, text).join("\n")}${end}`;
}

function ran(body: string, base: string, code: string) {
  const [home, file] = [
    { path: null, stamp: null, folder: false },
    { name: "a.hip", code, base },
  ];
  const controls = { args: "", constants: {}, rtol: "", atol: "", device: "", arch: "", check: false };
  const report: Report = {
    ...EMPTY_REPORT,
    files: { cuda: [{ name: "a.cu", code: "\ncuda;\n" }], hip: [file] },
    bench: { line: "", body, controls, homes: { cuda: { "a.cu": home }, hip: { "a.hip": home } } },
  };
  return { report, drafts: new CellDrafts(), port: { dialect: "hip" as const, file, isMain: true } };
}

for (const end of ["\n//%% end", ""]) {
  for (const comment of ["// a note", "//a note", "// first\n//- a bullet", "//", "\n// further down"]) {
    await test(`${JSON.stringify(end + "\n" + comment)} below a block hides no edit, and stays`, () => {
      const body = cell(BASE, EDITED, end);
      const { report, drafts, port } = ran(body, BASE, EDITED);
      drafts.fromCell(report, `${body}\n${comment}`);
      assert.deepEqual([drafts.hidesAny, drafts.text(port)], [false, EDITED]);
      drafts.set(port, numbered({ 10: "again;" }));
      const after = drafts.intoCell(`${body}\n${comment}`);
      assert.equal(after, `${cell(BASE, numbered({ 10: "again;" }))}\n\n${comment.trim()}`);
    });
  }
}

await test("a comment typed anywhere inside a block stays in the cell when the pane is edited", () => {
  const [own, again] = [toBlock(BASE, EDITED), numbered({ 10: "again;" })];
  for (const base of [BASE, `new;\n${BASE}`]) {
    // Once the translation has changed too, only a comment among the lines around a change can be told from them.
    for (const at of base === BASE ? own.keys() : [0, 1, 3, own.length - 1, own.length]) {
      const body = `cuda;\n\n${TITLE}\n${own.toSpliced(at, 0, "// my note").join("\n")}\n//%% end`;
      const { drafts, port } = ran(body, base, EDITED);
      drafts.set(port, again);
      assert.equal(drafts.intoCell(body), `${cell(base, again)}\n\n// my note`);
    }
  }
});

await test("a kept line that the translation has changed is not taken for a comment", () => {
  const [body, base] = [cell(BASE, EDITED), numbered({ 13: "changed;" })];
  const { drafts, port } = ran(body, base, EDITED);
  drafts.set(port, EDITED);
  assert.equal(drafts.intoCell(body), cell(base, EDITED));
});

await test("a block with no end keeps all of its own lines", () => {
  const line = fc.constantFrom("a;", "b;", "}", "", " x", "+y", "-z");
  const text = fc.array(line, { maxLength: 40, size: "max" }).map((lines) => lines.join("\n"));
  fc.assert(
    fc.property(text, text, fc.constantFrom([], ["// note"], ["// note", "//- bullet"]), (base, edited, comment) => {
      const block = toBlock(base, edited);
      fc.pre(block.length > 0);
      assert.equal(applyBlock(base, withoutComment({ lines: [...block, ...comment], closed: false }, base)), edited);
    }),
  );
});

await test("two blocks under one heading are both kept", () => {
  const { blocks } = splitBody(`${cell(BASE, EDITED)}\n${cell(BASE, numbered({ 25: "too;" })).replace("cuda;", "")}`);
  assert.equal(applyBlock(BASE, blocks.get(TITLE)?.lines ?? []), numbered({ 10: "mine;", 25: "too;" }));
});

await test("an edit that the translation has caught up with leaves the cell, and the others stay", () => {
  const both = numbered({ 10: "mine;", 25: "too;" });
  const [partly, wholly] = [ran(cell(BASE, both), EDITED, both), ran(cell(BASE, both), both, both)];
  assert.equal(partly.drafts.caughtUp(partly.report, cell(BASE, both)), cell(EDITED, both));
  assert.equal(wholly.drafts.caughtUp(wholly.report, cell(BASE, both)), "cuda;");
});

await test("an edit in conflict, or one made since the run, stays as it is", () => {
  const conflict = numbered({ 10: "<<<<<<< your edit\nmine;\n=======\ntheirs;\n>>>>>>> new translation" });
  const body = cell(BASE, EDITED);
  const [inConflict, caughtUp] = [ran(body, numbered({ 10: "theirs;" }), conflict), ran(body, EDITED, EDITED)];
  assert.equal(inConflict.drafts.caughtUp(inConflict.report, body), body);
  assert.equal(caughtUp.drafts.caughtUp(caughtUp.report, body.replace("mine", "new")), body.replace("mine", "new"));
});

await test("a SYCL block is version 2 once its translation has fewer dimensions, and takes the old one's place", () => {
  for (const [rank, version] of [
    [3, "v1"],
    [1, "v2"],
  ] as const) {
    const base = numbered({ 0: `(sycl::nd_item<${rank}> item) {` });
    const port = { dialect: "sycl" as const, file: { name: "a.sycl.cpp", code: base, base }, isMain: true };
    const drafts = new CellDrafts();
    drafts.set(port, base.replace("line 20;", "new;"));
    const body = drafts.intoCell(cell(BASE, EDITED).replace("hip", "sycl"));
    assert.deepEqual(body.match(/edits v\d/g), [`edits ${version}`]);
    assert.equal(joinBody(splitBody(body)), body);
  }
});
