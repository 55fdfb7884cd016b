/** A tab's panes and files, through random sequences of what users and other programs do to them. */
import assert from "node:assert/strict";
import { mock, test } from "node:test";
import * as fc from "fast-check";
import { filePanesOf } from "../src/model/panes";
import type { FilePane } from "../src/model/panes";
import { DATA, HEADER, portOf, World } from "./world";

mock.timers.enable({ apis: ["setTimeout"] });

const pick = <Item>(items: Item[], choice: number) => items[choice % Math.max(1, items.length)];

/** Each edit adds a line that is like no other. It must be somewhere, until its owner lets it go. */
class User {
  readonly lines = new Set<string>();
  private count = 0;

  constructor(readonly world: World) {}

  readonly actions = {
    type: (choice: number) => {
      const { documents, report } = this.world.bench;
      const pane = pick(filePanesOf(report), choice);
      if (pane && documents.canEdit(pane)) documents.edit(pane, this.longer(documents.text(pane)));
    },
    pause: () => this.world.bench.documents.flush(),
    save: () => void this.world.bench.documents.save(),
    verify: () => void this.world.bench.runner.verify(),
    look: () => void this.world.bench.documents.traffic.look(),
    rename: () => this.world.rename(`name${this.count++}.cu`),
    restart: () => this.world.restartKernel(),
    reload: () => this.world.reload(),
    changeOnDisk: (choice: number) => {
      const path = this.someFile(choice);
      if (path) this.world.disk.set(path, this.longer(this.world.disk.get(path) ?? ""));
    },
    deleteOnDisk: (choice: number) => {
      const path = this.someFile(choice) ?? "";
      this.letGo(this.world.disk.get(path));
      this.world.disk.delete(path);
    },
    answer: async (choice: number) => {
      const { question, documents } = this.world.bench;
      if (!question) return;
      const answer = pick([...question.choices, null], choice) ?? null;
      // The world's questions are the file's name.
      if (answer === "Overwrite the file") this.letGo(this.world.disk.get(question.text));
      if (answer === "Discard my edit") this.letGo(documents.files.at(question.text)?.text);
      question.answer(answer);
      await this.world.settle();
    },
    step: (choice: number) => this.world.step(choice),
    settle: () => this.world.settle(),
  };

  assertNothingIsLost(): void {
    const { disk, bench, stored } = this.world;
    const shown = filePanesOf(bench.report).map((pane) => bench.documents.text(pane));
    const offered = bench.documents.files.orphans.map((draft) => draft.text);
    const toBeShown = bench.report.bench ? [] : Object.values(stored).map((draft) => draft?.text ?? "");
    const everywhere = new Set([...disk.values(), ...shown, ...offered, ...toBeShown].join("\n").split("\n"));
    assert.deepEqual(
      [...this.lines].filter((line) => !everywhere.has(line)),
      [],
    );
  }

  /** Whether there was a verdict to check. The disk counts only once the workbench has had time to look at it. */
  assertVerdictIsOfThisText(hasLooked: boolean): boolean {
    const { disk, bench, ran } = this.world;
    if (!bench.current || !bench.report.ok) return false;
    const read = ran.get(bench.report.run ?? "");
    assert.ok(read);
    for (const pane of filePanesOf(bench.report)) assert.equal(bench.documents.text(pane), read.get(pane.home.path));
    if (hasLooked) for (const [path, text] of read) assert.equal(disk.get(path), text);
    return true;
  }

  private someFile(choice: number): string | undefined {
    const { name, disk } = this.world;
    return pick(
      [name, portOf(name), HEADER, DATA].filter((path) => disk.has(path)),
      choice,
    );
  }

  private longer(text: string): string {
    const line = `line ${this.count++}`;
    this.lines.add(line);
    return `${text}\n${line}`;
  }

  private letGo(text = ""): void {
    text.split("\n").forEach((line) => this.lines.delete(line));
  }
}

const WEIGHTS = { type: 6, pause: 2, save: 2, verify: 4, look: 2, step: 14, settle: 4, answer: 4, changeOnDisk: 2 };
const RARE = ["rename", "restart", "reload", "deleteOnDisk"];
const action = fc.constantFrom(
  ...([
    ...Object.entries(WEIGHTS).flatMap(([name, weight]) => Array<string>(weight).fill(name)),
    ...RARE,
  ] as (keyof User["actions"])[]),
);

await test("no text is lost, and no verdict looks current for other text", async () => {
  let verdicts = 0;
  const steps = fc.array(fc.tuple(action, fc.nat(11)), { maxLength: 60, size: "max" });
  const property = fc.asyncProperty(fc.boolean(), steps, async (ownPort, steps) => {
    const user = new User(new World(ownPort));
    for (const [name, choice] of steps) {
      await user.actions[name](choice);
      user.assertNothingIsLost();
      user.assertVerdictIsOfThisText(false);
    }
    await user.world.settle();
    user.actions.look();
    await user.world.settle();
    user.assertNothingIsLost();
    verdicts += Number(user.assertVerdictIsOfThisText(true));
  });
  await fc.assert(property, { seed: 16, numRuns: 3000 });
  assert.ok(verdicts > 300, `only ${verdicts} sequences ended in a current verdict`);
});

async function verified(ownPort = false): Promise<{ world: World; cuda: FilePane; port: FilePane }> {
  const world = new World(ownPort);
  await world.settle();
  const [cuda, , port] = filePanesOf(world.bench.report);
  assert.ok(cuda && port && world.bench.current);
  return { world, cuda, port };
}

await test("a pane follows its file, and the verdict holds again when the file is as it was", async () => {
  const { world, port } = await verified(true);
  for (const text of ["theirs", "own"]) {
    world.disk.set("a.hip", text);
    void world.bench.documents.traffic.look();
    await world.settle();
    assert.deepEqual([world.bench.documents.text(port), world.bench.current], [text, text === "own"]);
  }
});

await test("typing and undoing it leaves nothing to save", async () => {
  const { world, cuda } = await verified();
  const { documents } = world.bench;
  documents.edit(cuda, "main!");
  assert.ok(documents.unsaved);
  documents.edit(cuda, "main");
  assert.deepEqual([documents.unsaved, world.bench.current], [false, true]);
});

await test("an undo while its edit is being saved reaches the file too", async () => {
  const { world, port } = await verified();
  const { documents } = world.bench;
  documents.edit(port, "translated main\nmine");
  documents.flush();
  await world.step(0);
  documents.edit(port, "translated main");
  documents.flush();
  await world.settle();
  assert.equal(world.disk.get("a.hip"), "translated main");
  assert.ok(world.bench.current);
});

await test("an edit to a port during a translation is merged, with no question", async () => {
  const { world, port } = await verified();
  const { documents, runner } = world.bench;
  world.disk.set("a.cu", "changed");
  void runner.verify();
  while (world.disk.get("a.hip") !== "translated changed") await world.step(0);
  documents.edit(port, "translated main\nmine");
  documents.flush();
  await world.settle();
  void runner.verify();
  await world.settle();
  assert.deepEqual([world.disk.get("a.hip"), world.bench.question], ["translated changed\nmine", null]);
});

await test("a rename takes unsaved text along, and does not save it", async () => {
  const { world, cuda, port } = await verified(true);
  const { documents } = world.bench;
  documents.edit(cuda, "new main");
  documents.edit(port, "new own");
  for (const name of ["b.cu", "c.cu", "a.cu", "d.cu"]) world.rename(name);
  await world.settle();
  const texts = filePanesOf(world.bench.report).map((pane) => [pane.home.path, documents.text(pane)]);
  assert.deepEqual(Object.fromEntries(texts), { "d.cu": "new main", [HEADER]: "header", "d.hip": "new own" });
  assert.deepEqual([world.disk.get("d.cu"), world.disk.get("d.hip"), world.bench.current], ["main", "own", false]);
});
