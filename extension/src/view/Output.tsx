/** What the programs printed, and where a port's text is not the original's. */
import type { JSX } from "preact";
import { changedTokens } from "../model/lines";
import type { Span } from "../model/lines";
import { failsProbe } from "../model/report";
import type { OutputDiff, Report } from "../model/report";
import { counted, label, listed } from "../model/wording";
import { Badge, Faint } from "./parts";

export function Output({ report }: { report: Report }): JSX.Element {
  const { cuda = "", ...ports } = report.stdout;
  const diffs = report.stdout_diff;
  const same = Object.keys(ports).filter((name) => !diffs[name] && ports[name] === cuda);
  const aside = report.set_aside.map(({ text, why, line }) => `${text} (${why}${line ? `, line ${line}` : ""})`);
  return (
    <>
      {Object.keys(ports).some((name) => failsProbe(report, name)) && (
        <Faint>Unless it is marked as the probe's, this is the output for the program's own input.</Faint>
      )}
      {Object.keys(ports)
        .filter((name) => !same.includes(name))
        .map((name) => {
          const diff = diffs[name];
          return diff ? (
            <Diff name={name} diff={diff} ofProbe={failsProbe(report, name)} />
          ) : (
            <Printed names={[name]} text={ports[name] ?? ""} />
          );
        })}
      <Printed names={["cuda", ...same]} text={cuda} />
      {Object.entries(report.stderr ?? {}).map(
        ([name, text]) => text && <Printed names={[name]} text={text} verb="wrote to stderr" />,
      )}
      {aside.length > 0 && <Faint>Set aside: {aside.join("; ")}.</Faint>}
      {report.set_aside.some((aside) => aside.why === "a time") && (
        <Faint>Clocks are scripted in these runs, so the times printed are not real.</Faint>
      )}
    </>
  );
}

function Printed({ names, text, verb = "printed" }: { names: string[]; text: string; verb?: string }): JSX.Element {
  return (
    <>
      <p>
        <b>{listed(names.map(label))}</b> {verb}
        {text ? ":" : " nothing."}
      </p>
      {text && (
        <pre class="pkw-scroll pkw-printed" tabIndex={0}>
          {text}
        </pre>
      )}
    </>
  );
}

function Diff({ name, diff, ofProbe }: { name: string; diff: OutputDiff; ofProbe: boolean }): JSX.Element {
  return (
    <>
      <p>
        <b>{label(name)}</b> against CUDA{ofProbe && ", on the probe"}:{" "}
        {diff.verdict === "ignored" ? "ignored" : <Badge kind={diff.verdict} />}
        {diff.verdict === "identical" && " apart from spacing and what is set aside"}
      </p>
      <div class="pkw-scroll" tabIndex={0}>
        <table class="pkw-diff" aria-label={`Output of ${label(name)} against CUDA`}>
          <thead>
            <tr>
              <th />
              <th>CUDA</th>
              <th />
              <th>{label(name)}</th>
            </tr>
          </thead>
          <tbody>
            {diff.rows.map(([ours, expected, theirs, actual]) => {
              const [differs, { old, now }] = [expected !== actual, changedTokens(expected ?? "", actual ?? "")];
              return (
                <tr class={differs ? "pkw-line-changed" : ""}>
                  <td class="pkw-figure">{ours !== null && `${ours} ${differs ? "−" : " "}`}</td>
                  <td>{marked(expected ?? "", old)}</td>
                  <td class="pkw-figure">{theirs !== null && `${theirs} ${differs ? "+" : " "}`}</td>
                  <td>{marked(actual ?? "", now)}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      {diff.left_out > 0 && <Faint>{counted(diff.left_out, "more line")} not shown.</Faint>}
    </>
  );
}

function marked(text: string, spans: Span[]): (JSX.Element | string)[] {
  const parts = spans.flatMap(([from, to], index) => [
    text.slice(spans[index - 1]?.[1] ?? 0, from),
    <span class="pkw-token">{text.slice(from, to)}</span>,
  ]);
  return [...parts, text.slice(spans.at(-1)?.[1] ?? 0)];
}
