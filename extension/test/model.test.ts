import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { applyBlock, joinBody, splitBody, toBlock } from "../src/model/cellEdits";
import { compare } from "../src/model/comparison";
import { conflictsIn } from "../src/model/conflicts";
import { withCoverage } from "../src/model/coverage";
import { layOut, wrapLine } from "../src/model/layout";
import type { Placed } from "../src/model/layout";
import { couldGive } from "../src/model/magicLine";

fc.configureGlobal({ seed: 1, numRuns: 300 });
const line = fc.constantFrom("a;", "b;", "}", "", " x", "+y", "//@@ 1", "\tcall(first, second, third, fourth);");
const text = fc.array(line, { maxLength: 60, size: "max" }).map((lines) => lines.join("\n"));

await test("an edit comes back from its cell as it went in", () => {
  fc.assert(
    fc.property(text, text, (base, edited) => {
      const title = "//%% hip edits v1";
      const cell = splitBody(
        joinBody({
          cuda: "int x;",
          blocks: new Map([[title, { lines: toBlock(base, edited), closed: true }]]),
          comments: [],
        }),
      );
      assert.equal(cell.cuda, "int x;");
      assert.equal(applyBlock(base, cell.blocks.get(title)?.lines ?? []), edited);
    }),
  );
});

await test("an edit to another translation is left for the kernel to merge", () => {
  assert.equal(applyBlock("a\nB\nc", toBlock("a\nb\nc", "a\nx\nc")), null);
});

await test("an edit keeps enough lines to tell its kernel from a twin", () => {
  const body = "a;\nb;\nc;\nd;\ne;\nf;\ng;\nh;\ni;\n";
  const block = toBlock(`one\n${body}two\n${body}`, `one\n${body}two\n${body.replace("e;", "E;")}`);
  assert.ok(block.includes("// two"));
});

await test("a hunk names its function and its work-item's dimensions, and the block is then version 2", () => {
  const kernel = (name: string, last: string) =>
    `void ${name}(launch config) {\n  run([=](sycl::nd_item<2> item) {\n  a;\n  b;\n  c;\n  d;\n  ${last};\n}\n`;
  const first = (twin: string) =>
    toBlock(kernel("one", twin) + kernel("two", "e"), kernel("one", twin) + kernel("two", "E"));
  assert.match(first("e")[0] ?? "", /^\/\/@@ \d+ only in two 2D$/);
  assert.equal(first("f")[0], "//@@ 12 in two 2D");
  const blocks = new Map([["//%% hip edits v1", { lines: first("f"), closed: true }]]);
  assert.match(joinBody({ cuda: "", blocks, comments: [] }), /hip edits v2/);
});

await test("a line with variables is taken to be the one that ran only if the rest of it is", () => {
  assert.ok(couldGive("a.cu --set N={2 * n} -- $name", "a.cu --set N=8 -- x y"));
  assert.ok(!couldGive("a.cu --rtol 1 -- $name", "a.cu -- x"));
  assert.ok(!couldGive("a.cu (", "abcu ("));
});

/** How far down each line that is not folded is drawn, and how tall the pane is. */
function drawn({ rows, wraps, gaps }: Placed): { tops: Map<number, number>; height: number } {
  const tops = new Map<number, number>();
  let height = 0;
  for (let at = 0; at <= rows.length; at++) {
    const gap = gaps.find((candidate) => candidate.from === at);
    for (const part of gap?.parts ?? []) height += typeof part === "number" ? part : 1;
    at = gap?.to ?? at;
    if (at === rows.length) break;
    tops.set(at, height);
    height += 1 + (wraps.get(at)?.breaks.length ?? 0);
  }
  return { tops, height };
}

await test("counterparts are level, whatever is wrapped, folded or typed", () => {
  const common = "same;\n".repeat(25);
  fc.assert(
    fc.property(
      text,
      text,
      text,
      fc.boolean(),
      fc.integer({ min: 10, max: 50 }),
      (cuda, port, typed, folding, width) => {
        const versions = [
          { dialect: "cuda" as const, file: { name: "a", code: common + cuda }, text: common + cuda },
          { dialect: "hip" as const, file: { name: "b", code: common + port }, text: common + port + typed },
        ];
        const columns = compare(versions, [], [], []);
        const { placed, height } = layOut(columns, (common + cuda).split("\n").length, { width, folding, opened: [] });
        const [left, right] = placed.map(drawn);
        assert.deepEqual([left?.height, right?.height], [height, height]);
        columns[1]?.lines.forEach(({ origin }, at) => {
          if (origin !== null && placed[1]?.rows.indexOf(2 * origin + 1) === at)
            assert.equal(right?.tops.get(at), left?.tops.get(origin));
        });
      },
    ),
  );
});

await test("coverage goes to its own dialect and file", () => {
  const versions = (["cuda", "hip"] as const).map((dialect) => ({
    dialect,
    file: { name: "a.h", code: "a;\nb;" },
    text: "a;\nb;",
  }));
  const columns = withCoverage(compare(versions, [], [], []), versions, [
    { dialect: "hip", file: "a.h", line: 2, state: "never" },
    { dialect: "cuda", file: "a.h", line: 1, state: "ran" },
    { dialect: "cuda", file: "b.h", line: 2, state: "partly" },
  ]);
  assert.deepEqual(
    columns.map(({ lines }) => lines.map(({ coverage }) => coverage)),
    [
      ["ran", undefined],
      [undefined, "never"],
    ],
  );
});

await test("a long line breaks between words, and a long word anywhere but inside a character", () => {
  assert.deepEqual(wrapLine("  call(first, second, third);", 22), { breaks: [22], indent: 4 });
  assert.ok(wrapLine("😀".repeat(40), 17).breaks.every((at) => at % 2 === 0));
});

await test("a conflict is settled one at a time", () => {
  const one = "<<<<<<< your edit\nmine\n=======\n>>>>>>> new translation\n";
  const [first, second] = conflictsIn(`a\n${one}b\n${one}`);
  assert.deepEqual([first?.start, first?.divider, first?.end, second?.start], [1, 3, 4, 6]);
  assert.equal(first?.keeping("edit"), `a\nmine\nb\n${one}`);
  assert.equal(second?.keeping("translation"), `a\n${one}b\n`);
});
