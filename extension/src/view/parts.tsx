/** Small pieces that several sections use. */
import type { ComponentChildren, JSX, RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Severity, Verdict } from "../model/report";
import { SIGNS } from "../model/wording";

const SETTLE_MS = 350;

/** A verdict or a severity, as a sign and a word. */
export function Badge({ kind }: { kind: Verdict | Severity }): JSX.Element {
  return (
    <span class={`pkw-badge pkw-${kind}`}>
      <span class="pkw-sign" aria-hidden="true">
        {SIGNS[kind]}
      </span>
      {kind}
    </span>
  );
}

/** Text in which backticks mark code. */
export function Prose({ text }: { text: string }): JSX.Element {
  return <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>;
}

export function Faint({ children }: { children: ComponentChildren }): JSX.Element {
  return <p class="pkw-faint">{children}</p>;
}

interface TabsProps {
  title: string;
  tabs: { id: string; label: ComponentChildren }[];
  chosen: string;
  choose: (id: string) => void;
}

export function Tabs({ title, tabs, chosen, choose }: TabsProps): JSX.Element {
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const index = (tabs.findIndex((tab) => tab.id === chosen) + step + tabs.length) % tabs.length;
    choose(tabs[index]?.id ?? chosen);
    (event.currentTarget as HTMLElement).querySelectorAll("button")[index]?.focus();
  };
  return (
    <div class="pkw-tabs" role="tablist" aria-label={title} onKeyDown={onKeyDown}>
      {tabs.map(({ id, label }) => (
        <button
          key={id}
          role="tab"
          aria-selected={id === chosen}
          tabIndex={id === chosen ? 0 : -1}
          onClick={() => choose(id)}
        >
          {label}
        </button>
      ))}
    </div>
  );
}

export function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useEffect(() => {
    // An element that is hidden keeps the layout that it had.
    const observer = new ResizeObserver(([entry]) => entry?.contentRect.width && setWidth(entry.contentRect.width));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
  return width;
}

/** With `wait`, a new value comes through only once it has stopped changing. */
export function useSettled<T>(value: T, wait: boolean): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return wait ? settled : value;
}

/** Whether it has come on screen yet. A notebook opens sooner if the other editors wait until the page is idle. */
export function useSeen(element: RefObject<HTMLElement | null>): boolean {
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setSeen(true),
    );
    if (element.current && !seen) observer.observe(element.current);
    // Safari has no idle callbacks.
    const idle = "requestIdleCallback" in window ? requestIdleCallback(() => setSeen(true)) : null;
    return () => {
      observer.disconnect();
      if (idle !== null) cancelIdleCallback(idle);
    };
  }, [element, seen]);
  return seen;
}
