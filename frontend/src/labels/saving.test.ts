import * as fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { settle } from "./edits";
import { add, alter, remove, type Shape } from "./shape";
import { FakeServer, MemoryShelf, openPage, square } from "./testing";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const wait = (ms = 0) => vi.advanceTimersByTimeAsync(ms);
const summary = (shapes: Iterable<Shape>) => [...shapes].map(({ id, version }) => `${id} ${version}`).sort();

test("an edit shows at once, and leaves the shelf only when confirmed", async () => {
  const { server, shelf, outbox, sheet } = await openPage();
  sheet.commit("Drew", [add(square(0, 0, 9))]);
  expect([sheet.shapes.length, outbox.batches.length, shelf.batches.size]).toEqual([1, 1, 1]);
  await wait();
  expect([server.shapes.size, outbox.batches.length, shelf.batches.size]).toEqual([1, 0, 0]);
});

test.each([0, 401, 503, "lost"] as const)(
  "edits made during %s survive a reload and apply once",
  async (failing) => {
    const { server, shelf, outbox, sheet } = await openPage();
    server.failing = failing;
    sheet.commit("Drew", [add(square(0, 0, 9))]);
    sheet.commit("Relabelled", [alter(sheet.shapes[0], { label: "bead" })]);
    await wait();
    expect(outbox.trouble).toBe(failing === 401 ? "signed out" : "offline");
    const reloaded = await openPage(server, shelf);
    expect(reloaded.sheet.shapes.map(({ label }) => label)).toEqual(["bead"]);
    server.failing = null;
    await wait(10_000);
    expect(server.events).toHaveLength(2);
    expect(reloaded.sheet.shapes).toEqual([expect.objectContaining({ label: "bead", rival_of: null })]);
  },
);

test("a refused batch is kept until it is discarded", async () => {
  const { server, outbox, sheet } = await openPage();
  server.failing = 400;
  sheet.commit("Drew", [add(square(0, 0, 9))]);
  await wait();
  server.failing = null;
  sheet.commit("Drew", [add(square(20, 0, 9))]);
  await wait(10_000);
  expect([[...outbox.refusals.values()], server.shapes.size, sheet.shapes.length]).toEqual([
    ["Refused"],
    0,
    2,
  ]);
  await expect(outbox.flushed(1, 0)).rejects.toThrow("not saved yet");
  outbox.discardRefused();
  await wait();
  expect([server.shapes.size, sheet.shapes.length]).toEqual([1, 1]);
});

test("without storage, edits are still sent, and are known to be at risk until then", async () => {
  const shelf = new MemoryShelf();
  shelf.put = () => Promise.reject(new Error("Quota"));
  const { server, outbox, sheet } = await openPage(new FakeServer(), shelf);
  server.failing = 0;
  sheet.commit("Drew", [add(square(0, 0, 9))]);
  await wait();
  expect(outbox.unshelved.size).toBe(1);
  server.failing = null;
  await wait(1000);
  expect([outbox.unshelved.size, server.shapes.size]).toEqual([0, 1]);
});

test.each([
  ["rival", ["mine"]],
  ["original", ["theirs"]],
  ["both", ["theirs", "mine"]],
] as const)("a clash keeps both versions until %s is chosen", async (keep, labels) => {
  const theirs = await openPage();
  theirs.sheet.commit("Drew", [add(square(0, 0, 9))]);
  await wait();
  const { server, sheet } = await openPage(theirs.server);
  theirs.sheet.commit("Relabelled", [alter(theirs.sheet.shapes[0], { label: "theirs" })]);
  sheet.commit("Relabelled", [alter(sheet.shapes[0], { label: "mine" })]);
  await wait();
  const [original, rival] = sheet.shapes;
  expect([original.label, rival.label, rival.rival_of]).toEqual(["theirs", "mine", original.id]);
  sheet.commit("Settled", settle(rival, original, keep));
  await wait();
  expect([...server.shapes.values()].map(({ label, rival_of }) => rival_of ?? label)).toEqual(labels);
});

test("undo leaves alone what a colleague has changed since", async () => {
  const { server, sheets, sheet } = await openPage();
  sheet.commit("Drew", [add(square(0, 0, 9)), add(square(20, 0, 9))]);
  await wait();
  const colleague = await openPage(server);
  colleague.sheet.commit("Relabelled", [alter(colleague.sheet.shapes[0], { label: "bead" })]);
  await wait();
  sheets.hear(server.events[1]);
  expect(sheet.travel("undo")?.left).toBe(1);
  expect(sheet.shapes.map(({ label }) => label)).toEqual(["bead"]);
});

const action = fc.record({
  kind: fc.constantFrom("add", "alter", "remove", "undo", "redo", "hear", "wait", "down", "lose", "up"),
  who: fc.nat(1),
  pick: fc.nat(),
});

test("whatever two people and the network do, both end with the server's shapes", async () => {
  const property = fc.asyncProperty(fc.array(action, { maxLength: 40 }), async (actions) => {
    const server = new FakeServer();
    const pages = [await openPage(server), await openPage(server)];
    for (const { kind, who, pick } of actions) {
      const { sheet, sheets } = pages[who];
      const shape = sheet.shapes[pick % sheet.shapes.length];
      const event = server.events[pick % server.events.length];
      if (kind === "add") sheet.commit(kind, [add(square(pick % 100, 0, 9))]);
      if (kind === "alter" && shape) sheet.commit(kind, [alter(shape, { label: `${pick}` })]);
      if (kind === "remove" && shape) sheet.commit(kind, [remove(shape)]);
      if (kind === "undo" || kind === "redo") sheet.travel(kind);
      if (kind === "hear" && event) sheets.hear({ ...event, shapes: pick % 2 ? event.shapes : null });
      if (kind === "wait") await wait(pick % 700);
      if (kind === "down" || kind === "lose" || kind === "up")
        server.failing = ({ down: 0, lose: "lost", up: null } as const)[kind];
    }
    server.failing = null;
    await wait(5000);
    for (const { sheet, sheets, outbox } of pages) {
      for (const event of server.events) sheets.hear(event);
      await wait();
      expect(outbox.batches).toEqual([]);
      expect(summary(sheet.shapes)).toEqual(summary(server.shapes.values()));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
}, 30_000);

test("undoing everything empties the frame, and redoing brings it back, without a clash", async () => {
  const { server, sheet } = await openPage();
  sheet.commit("Drew", [add(square(0, 0, 9))]);
  for (const label of ["a", "b"]) sheet.commit("Relabelled", [alter(sheet.shapes[0], { label })]);
  while (sheet.travel("undo"));
  await wait();
  expect(server.shapes.size).toBe(0);
  while (sheet.travel("redo"));
  await wait();
  expect([...server.shapes.values()]).toEqual([expect.objectContaining({ label: "b", rival_of: null })]);
});
