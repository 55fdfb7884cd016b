/** What each kernel takes on each architecture, and the assembly beside the lines that it came from. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Compiled, Report, Usage } from "../model/report";
import { figure } from "../model/wording";
import type { Wanted } from "./Panes";
import { Badge, Faint, Tabs } from "./parts";

const MEASURES: [string, (usage: Usage) => string][] = [
  ["Registers", (usage) => figure(usage.registers)],
  ["Spilled bytes", (usage) => figure(usage.spill_bytes)],
  ["Stack bytes", (usage) => figure(usage.stack_bytes)],
  ["Shared bytes", (usage) => figure(usage.shared_bytes)],
  [
    "Occupancy",
    ({ occupancy, threads }) => (occupancy === null ? "" : `${Math.round(100 * occupancy)}% at ${threads} threads`),
  ],
];

export function Resources({ report, want }: { report: Report; want: (wanted: Wanted) => void }): JSX.Element {
  const compiled = report.compiled;
  const [picked, pick] = useState("");
  const listed = compiled.filter((result) => result.assembly.length > 0);
  const shown = listed.find((result) => result.architecture === picked);
  const tabs = listed.map(({ architecture: id, dialect }) => ({
    id,
    label: `${dialect === "cuda" ? "PTX" : "Assembly"} for ${id}`,
  }));
  return (
    <>
      <Tabs
        title="Resources"
        tabs={[{ id: "", label: "Kernels" }, ...tabs]}
        chosen={shown?.architecture ?? ""}
        choose={pick}
      />
      {shown ? (
        <Assembly compiled={shown} report={report} want={want} />
      ) : (
        <Kernels compiled={compiled} usages={report.resources} />
      )}
    </>
  );
}

function Kernels({ compiled, usages }: { compiled: Compiled[]; usages: Usage[] }): JSX.Element {
  return (
    <div class="pkw-scroll pkw-tall">
      <table>
        <thead>
          <tr>
            <th colSpan={2}>Kernel</th>
            {compiled.map((result) => (
              <th class="pkw-figure">
                {result.architecture}{" "}
                <span class="pkw-faint">{result.status === "compiled" ? result.compiler : result.status}</span>
              </th>
            ))}
          </tr>
        </thead>
        {[...Map.groupBy(usages, (usage) => usage.kernel)].map(([kernel, own]) => (
          <tbody>
            {MEASURES.map(([title, text], index) => (
              <tr>
                {index === 0 && (
                  <td rowSpan={MEASURES.length}>
                    <code>{kernel}</code>
                  </td>
                )}
                <td>{title}</td>
                {compiled.map(({ architecture }) => {
                  const usage = own.find((row) => row.architecture === architecture);
                  const spills = title === "Spilled bytes" && !!usage?.spill_bytes;
                  const exceeds = title === "Occupancy" && usage?.exceeds;
                  return (
                    <td class="pkw-figure">
                      {exceeds ? <Badge kind="error" /> : spills && <Badge kind="warning" />}{" "}
                      {exceeds || (usage && text(usage))}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        ))}
      </table>
    </div>
  );
}

interface AssemblyProps {
  compiled: Compiled;
  report: Report;
  want: (wanted: Wanted) => void;
}

function Assembly({ compiled: { assembly, dialect, left_out }, report, want }: AssemblyProps): JSX.Element {
  const sources = new Map(report.files[dialect]?.map((file) => [file.name, file.code.split("\n")]));
  return (
    <>
      <div class="pkw-scroll pkw-tall">
        <table class="pkw-assembly">
          <tbody>
            {assembly.map(({ file, line, text }) => (
              <tr>
                <td>
                  {line > 0 && (
                    <>
                      <button class="pkw-link" onClick={() => want({ dialect, file, line })}>
                        {file}:{line}
                      </button>{" "}
                      <code>{sources.get(file)?.[line - 1]?.trim()}</code>
                    </>
                  )}
                </td>
                <td>
                  <pre>{text}</pre>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {left_out > 0 && <Faint>{figure(left_out)} more lines are in _report.assembly.</Faint>}
    </>
  );
}
