/**
 * A report as its notebook stores it. Exports and other front ends show its HTML or its text, which cannot tell that
 * the cell has changed. So while it has, those give way to a notice, and wait in the output's metadata.
 */
import type { IRenderMime } from "@jupyterlab/rendermime";
import type { ReadonlyPartialJSONObject } from "@lumino/coreutils";
import type { Bundle } from "../model/channel";

const KEY = "porting_kit.outdated.v1";
const NOTICE = "Changed since the last run: not verified yet. Verify, or run the cell, to get a verdict.";
const IN_THEIR_PLACE = { "text/html": `<p><b>${NOTICE}</b></p>`, "text/plain": NOTICE };

interface SetAside {
  data: Bundle;
  /** The magic's line as it was written for the run. */
  line: string | null;
}

export function setAsideIn(output: IRenderMime.IMimeModel): SetAside | undefined {
  return output.metadata[KEY] as SetAside | undefined;
}

export function store(output: IRenderMime.IMimeModel, bundle: Bundle, setAside?: SetAside): void {
  const others = Object.entries(output.metadata).filter(([key]) => key !== KEY);
  const metadata = Object.fromEntries(setAside ? [...others, [KEY, setAside]] : others) as ReadonlyPartialJSONObject;
  output.setData({ data: bundle as ReadonlyPartialJSONObject, metadata });
}

export function markOutdated(output: IRenderMime.IMimeModel, line: string | null): void {
  const all = Object.entries(output.data);
  const data = Object.fromEntries(all.filter(([type]) => type in IN_THEIR_PLACE));
  store(output, { ...Object.fromEntries(all), ...IN_THEIR_PLACE }, { data, line });
}

export function markCurrent(output: IRenderMime.IMimeModel): void {
  const others = Object.entries(output.data).filter(([type]) => !(type in IN_THEIR_PLACE));
  store(output, { ...Object.fromEntries(others), ...setAsideIn(output)?.data });
}
