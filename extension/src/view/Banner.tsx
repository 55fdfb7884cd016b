/** Answers "is my port right?", and names what built and ran each version. */
import type { JSX } from "preact";
import type { Bench } from "../model/bench";
import { portsOf } from "../model/report";
import type { Report, Verdict } from "../model/report";
import { counted, label, listed, SIGNS } from "../model/wording";
import { Basis } from "./Basis";
import { Badge, Prose } from "./parts";

const LAST_STEPS = ["resources", "checks", "timings"];

type Tone = Verdict | "pending";

function judged(report: Report): string[] {
  return [...portsOf(report), ...(report.verdicts.numpy ? ["numpy"] : [])];
}

function headline(bench: Bench): [Tone, string] {
  const { report } = bench;
  const named = (verdict: Verdict | undefined) =>
    judged(report)
      .filter((name) => report.verdicts[name] === verdict)
      .map(label);
  const [different, inconclusive, waiting] = [named("different"), named("inconclusive"), named(undefined)];
  if (bench.runner.stage === "preparing") return ["pending", "Translating…"];
  if (bench.runner.isLocating && !bench.runner.running) return ["pending", "Asking the Jupyter kernel about the run…"];
  if (bench.failure) return ["inconclusive", "Nothing was verified"];
  if (!report.platforms.cuda) return ["pending", "Not verified yet"];
  if (bench.stale) return ["pending", "Changed since the last run: not verified yet"];
  if (!bench.current) return ["pending", "Looking for changes to the files…"];
  if (bench.runner.stage === "judging") return ["pending", "Judging again…"];
  if (different.length > 0)
    return ["different", `${listed(different)} ${different.length > 1 ? "differ" : "differs"} from the CUDA`];
  if (waiting.length > 0 && bench.runner.running) return ["pending", `Verifying ${listed(waiting)}…`];
  if (waiting.length > 0) return ["inconclusive", `Stopped before there was a verdict on ${listed(waiting)}`];
  if (inconclusive.length > 0) return ["inconclusive", `No verdict on ${listed(inconclusive)}`];
  if (!report.ok) return ["pending", "Not verified yet"];
  const ports = portsOf(report).map(label);
  return [
    named("close").length > 0 ? "close" : "identical",
    `${listed(ports)} ${ports.length > 1 ? "match" : "matches"} the CUDA`,
  ];
}

export function Banner({ bench }: { bench: Bench }): JSX.Element {
  const { report } = bench;
  const { download, running } = bench.runner;
  const [tone, text] = headline(bench);
  const steps = portsOf(report).length + 2;
  const left = Object.keys(report.activity).filter((name) => !LAST_STEPS.includes(name)).length + 1;
  const lastSteps = LAST_STEPS.map((name) => report.activity[name]).find(Boolean);
  const findings = bench.stale ? 0 : report.findings.length;
  const set = [
    ...report.constants.flatMap(({ name, override }) => (override === null ? [] : [`${name} = ${override}`])),
    ...(report.args.length ? [`arguments ${report.args.join(" ")}`] : []),
  ];
  return (
    <div class={`pkw-banner pkw-${tone}`}>
      <div class="pkw-headline">
        {tone !== "pending" && (
          <span class="pkw-sign" aria-hidden="true">
            {SIGNS[tone]}
          </span>
        )}
        <b role="status">{text}</b>
        {set.length > 0 && !bench.stale && <span class="pkw-faint">with {listed(set)}</span>}
        {findings > 0 && <span>The checker has {counted(findings, "finding")}.</span>}
        <span class="pkw-spring" />
        {running && lastSteps && <span class="pkw-faint">{lastSteps}…</span>}
        {running && (
          <progress aria-label="Progress" max={steps} value={bench.runner.stage === "preparing" ? 0 : steps - left} />
        )}
        {running && <button onClick={() => void bench.runner.stop()}>Stop</button>}
      </div>
      {download && (
        <div class="pkw-faint">
          {download.title} <progress aria-label="Download" max={download.total || 1} value={download.done} />
        </div>
      )}
      {bench.failure ? (
        <pre class="pkw-failure">
          <Prose text={bench.failure.message} />
        </pre>
      ) : (
        <div class={`pkw-cards ${!bench.current ? "pkw-stale" : ""}`}>
          {report.platforms.cuda &&
            ["cuda", ...judged(report)].map((name) => <Card key={name} bench={bench} name={name} />)}
        </div>
      )}
      {!bench.stale && judged(report).map((name) => <Basis key={name} report={report} name={name} />)}
    </div>
  );
}

function Card({ bench, name }: { bench: Bench; name: string }): JSX.Element {
  const { verdicts, reasons, platforms, activity } = bench.report;
  const [verdict, platform, doing] = [verdicts[name], platforms[name], activity[name]];
  const first = verdict ? undefined : bench.report.unfinished?.[name];
  const state =
    doing === undefined
      ? name === "cuda"
        ? "the reference"
        : ""
      : bench.runner.running && doing !== "stopped"
        ? `${doing}…`
        : "stopped";
  return (
    <div class="pkw-card" data-card={name}>
      <div>
        <b>{label(name)}</b> {verdict && bench.stale && "was "}
        {first && (
          <>
            <span class="pkw-unfinished">unfinished</span>{" "}
          </>
        )}
        {verdict ? <Badge kind={verdict} /> : <span class="pkw-faint">{state}</span>}
      </div>
      {verdict && (
        <div class="pkw-reason">
          <Prose text={reasons[name] ?? ""} />
        </div>
      )}
      {first && (
        <div class="pkw-reason">
          So far {first.verdict}: <Prose text={first.reason} />
        </div>
      )}
      {platform && (
        <div class="pkw-faint">
          {platform.compiler} · {platform.device}
        </div>
      )}
      {platform?.evidence && <div class="pkw-faint">{platform.evidence}</div>}
    </div>
  );
}
