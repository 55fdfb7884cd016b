/** What stands between the banner and the panes: remarks, errors, questions, and news of the files. */
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Bench } from "../model/bench";
import type { FileDraft } from "../model/fileDrafts";
import type { Question } from "../model/notices";
import { cellPanesOf } from "../model/panes";
import { label, listed } from "../model/wording";
import { Badge, Prose } from "./parts";

export function Messages({ bench }: { bench: Bench }): JSX.Element {
  const { source, notice, question, host, documents } = bench;
  const { files, traffic, cell } = documents;
  const locked = cellPanesOf(bench.report).filter((pane) => cell.isHidden(pane));
  const overtaken = files.all.filter((draft) => files.isOvertaken(draft));
  const copyCell = async () => {
    await documents.keep();
    await navigator.clipboard.writeText(`%%port ${bench.source?.line ?? ""}\n${bench.source?.body ?? ""}`);
    return "Copied. Paste it over the cell to keep your edits.";
  };
  return (
    <>
      {bench.report.remarks.map((remark) => (
        <div class="pkw-notice">
          <span>
            <Prose text={remark} />
          </span>
        </div>
      ))}
      {notice && (
        <div class={`pkw-notice ${notice.isError ? "pkw-error" : ""}`} role="alert">
          {notice.isError && <Badge kind="error" />}
          <span>
            <Prose text={notice.text} />
          </span>
        </div>
      )}
      {question && <Asking question={question} />}
      {traffic.problem && <Warning text={`The files cannot be checked for changes. ${traffic.problem}`} />}
      {files.disk.missing.length > 0 && <Warning text={`No longer on disk: ${listed(files.disk.missing)}.`} />}
      {overtaken.length > 0 && !question && (
        <Warning text={`Changed on disk since you began to edit here: ${listed(overtaken.map(({ path }) => path))}.`} />
      )}
      {files.orphans.map((draft) => (
        <Orphan key={draft.path} bench={bench} draft={draft} />
      ))}
      {locked.length > 0 && (
        <Warning
          text={`The cell's edits to the ${listed(locked.map((pane) => label(pane.dialect)))} do not fit this translation. Verify, to merge them and edit that pane again.`}
        />
      )}
      {!host.keepSource && source?.body != null && bench.rewritten && (
        <Warning text="Here the workbench cannot write your changes into the cell.">
          <button onClick={() => void bench.attempt(copyCell)}>Copy the cell with them</button>
        </Warning>
      )}
    </>
  );
}

function Warning({ text, children }: { text: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="pkw-notice pkw-warning">
      <Badge kind="warning" />
      <span>{text}</span>
      {children}
    </div>
  );
}

function Orphan({ bench, draft }: { bench: Bench; draft: FileDraft }): JSX.Element {
  const { files, traffic } = bench.documents;
  const discard = async () => {
    if (await bench.ask(`Discard your edits to ${draft.path}?`, ["Discard my edits"])) files.drop(draft);
  };
  return (
    <Warning text={`${draft.path} is no longer part of this program, and has edits that are not saved.`}>
      <button onClick={() => void bench.attempt(() => traffic.saveElsewhere(draft))}>Save as…</button>
      <button onClick={() => void bench.attempt(discard)}>Discard…</button>
    </Warning>
  );
}

function Asking({ question }: { question: Question }): JSX.Element {
  const cancel = useRef<HTMLButtonElement>(null);
  useEffect(() => cancel.current?.focus(), [question]);
  return (
    <div class="pkw-notice pkw-warning" role="alertdialog" aria-label={question.text}>
      <Badge kind="warning" />
      <span>{question.text}</span>
      {question.choices.map((choice) => (
        <button onClick={() => question.answer(choice)}>{choice}</button>
      ))}
      <button ref={cancel} onClick={() => question.answer(null)}>
        Cancel
      </button>
    </div>
  );
}
