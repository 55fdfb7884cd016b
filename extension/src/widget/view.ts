/** The workbench in a widget. It outlives its views, which a front end may make anew whenever the output changes. */
import type { AnyModel } from "@anywidget/types";
import styles from "../../dist/styles.css";
import { Bench } from "../model/bench";
import { Channel } from "../model/channel";
import { DEFAULT_PREFERENCES } from "../model/host";
import type { Report } from "../model/report";
import { mount } from "../view/Workbench";

/** Returns a function that takes the view down again. */
export type Draw = (parent: HTMLElement) => () => void;

document.head.append(Object.assign(document.createElement("style"), { textContent: styles }));

export function start(model: AnyModel, report: Report): Draw {
  const channel = new Channel((request) => model.send(request));
  model.on("msg:custom", channel.receive.bind(channel));
  const bench = new Bench({
    channel,
    preferences: DEFAULT_PREFERENCES,
    source: ({ line, body }) => ({ line, body, in_tab: false }),
    read: (look) => channel.request("read", look),
    write: (source, write) => channel.request("save", { source, write }),
    saveAs: download,
  });
  bench.show(report);
  void bench.runner.locate("");
  // Asking all the time would keep the kernel from ever being idle.
  const look = () => void bench.documents.traffic.look();
  return (parent) => {
    parent.onpointerenter = look;
    parent.addEventListener("focusin", look);
    return mount(parent, bench);
  };
}

function download(name: string, text: string): Promise<string> {
  const href = `data:text/plain;charset=utf-8,${encodeURIComponent(text)}`;
  Object.assign(document.createElement("a"), { href, download: name }).click();
  return Promise.resolve(`Downloaded ${name}.`);
}
