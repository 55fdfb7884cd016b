/** A pane's name, and what can be done with its text. */
import type { JSX } from "preact";
import type { Bench } from "../model/bench";
import { homeOf } from "../model/panes";
import type { Pane } from "../model/panes";
import { baseText } from "../model/report";
import { label } from "../model/wording";

interface Props {
  bench: Bench;
  pane: Pane;
  replace: (text: string) => void;
}

export function PaneHead({ bench, pane, replace }: Props): JSX.Element {
  const [name, text, base] = [label(pane.dialect), bench.documents.text(pane), baseText(pane.file)];
  const path = bench.documents.canEdit(pane) ? homeOf(bench.report, pane)?.path : null;
  const edited = base !== null && text !== base;
  const unsaved = path && bench.documents.files.at(path);

  const copy = async () => {
    await navigator.clipboard.writeText(text);
    return `Copied the ${name}.`;
  };
  const save = async () => {
    if (!path) return bench.host.saveAs(pane.file.name, text);
    return (await bench.documents.save(pane)) ? `Saved ${path}.` : null;
  };
  const revert = async () => {
    const choice = await bench.ask(`Discard your edits to the ${name}, and go back to the translation?`, [
      "Discard my edits",
    ]);
    if (choice && base !== null) replace(base);
  };
  return (
    <div class="pkw-head">
      <b>{name}</b>
      <span class="pkw-file" title={path ?? pane.file.name}>
        {(path ?? pane.file.name).replace(/^\.\//, "")}
      </span>
      {base === null && pane.dialect !== "cuda" && path && (
        <span class="pkw-tag" title="This file was already there. It is verified as it is, and not regenerated.">
          your own
        </span>
      )}
      {edited && <span class="pkw-tag">✎ edited</span>}
      {unsaved && <span class="pkw-tag">not saved</span>}
      <span class="pkw-spring" />
      {edited && bench.documents.canEdit(pane) && (
        <button aria-label={`Revert the ${name}`} onClick={() => void revert()}>
          Revert
        </button>
      )}
      <button aria-label={`Copy the ${name}`} onClick={() => void bench.attempt(copy)}>
        Copy
      </button>
      <button aria-label={`Save the ${name}`} onClick={() => void bench.attempt(save)}>
        Save
      </button>
    </div>
  );
}
