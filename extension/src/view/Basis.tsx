/** What each pass rests on. It takes one line until it is opened, so that the panes keep their room. */
import type { JSX } from "preact";
import type { Report } from "../model/report";
import { label } from "../model/wording";
import { Prose } from "./parts";

export function Basis({ report, name }: { report: Report; name: string }): JSX.Element | null {
  const grounds = report.basis?.[name];
  if (!grounds?.length) return null;
  return (
    <details class="pkw-basis" data-basis={name}>
      <summary>
        <b>{label(name)}'s pass rests on</b>{" "}
        <span>
          <Prose text={grounds.join(" · ")} />
        </span>
      </summary>
      <ul>
        {grounds.map((ground) => (
          <li>
            <Prose text={ground} />
          </li>
        ))}
      </ul>
    </details>
  );
}
