/** The panes' editors. They grow to their full height inside one scrolling box, and so scroll as one. */
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { Annotation, Compartment, EditorState, Transaction } from "@codemirror/state";
import type { Extension } from "@codemirror/state";
import { drawSelection, EditorView, keymap, lineNumbers } from "@codemirror/view";
import type { ViewUpdate } from "@codemirror/view";
import { TAB_SIZE } from "../model/layout";
import { replacement } from "../model/lines";
import { decorations, draw, light } from "./decorations";
import type { Drawing } from "./decorations";
import { gpuLanguage, highlighting } from "./language";

export interface Listeners {
  edited(text: string): void;
  /** The line under the pointer, or null when it leaves. */
  pointed(line: number | null): void;
  /** `from` is the line that a key moved it from. */
  cursorMoved(line: number, from: number | null): void;
  scrolled(left: number): void;
}

const fromOutside = Annotation.define<true>();
// Shift+Enter and Escape are the workbench's.
const KEYS = [
  ...defaultKeymap
    .filter(({ key }) => key !== "Escape")
    .map((binding) => (binding.key === "Enter" ? { ...binding, shift: undefined } : binding)),
  ...historyKeymap,
];

/** The CodeMirror in JupyterLab 4.7 rewrites its style sheet for each new editor, which restyles the whole page. */
function skipIdleRestyling(): void {
  const sheet = document.head.firstElementChild;
  if (!(sheet instanceof HTMLStyleElement) || Object.hasOwn(sheet, "textContent")) return;
  const current = (): unknown => Reflect.get(Node.prototype, "textContent", sheet);
  Object.defineProperty(sheet, "textContent", {
    get: current,
    set: (text: string) => text === current() || sheet.replaceChildren(text),
  });
}

function cursorLine({ doc, selection }: EditorState): number {
  return doc.lineAt(selection.main.head).number - 1;
}

export class Editor {
  private readonly view: EditorView;
  private readonly access = new Compartment();
  private editable = false;
  private text: string;

  constructor(parent: HTMLElement, title: string, text: string, listeners: () => Listeners) {
    this.text = text;
    const extensions: Extension = [
      // A stray carriage return stays in its line, as it does for the compiler.
      EditorState.lineSeparator.of("\n"),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replaceAll("\r\n", "\n")),
      EditorState.tabSize.of(TAB_SIZE),
      indentUnit.of("    "),
      lineNumbers(),
      decorations,
      history(),
      drawSelection(),
      bracketMatching(),
      gpuLanguage,
      highlighting,
      keymap.of(KEYS),
      this.access.of(EditorState.readOnly.of(true)),
      EditorView.contentAttributes.of({ "aria-label": title }),
      EditorView.updateListener.of((update) => this.onUpdate(update, listeners())),
    ];
    this.view = new EditorView({ parent, state: EditorState.create({ doc: text, extensions }) });
    skipIdleRestyling();
    const { dom, scrollDOM } = this.view;
    dom.addEventListener("mousemove", (event) => listeners().pointed(this.lineAt(event.clientY)));
    dom.addEventListener("mouseleave", () => listeners().pointed(null));
    scrollDOM.addEventListener("scroll", () => listeners().scrolled(scrollDOM.scrollLeft));
  }

  /** How many characters fit on a line, or null while it is not on show. */
  get width(): number | null {
    const room = this.view.scrollDOM.clientWidth - this.view.contentDOM.offsetLeft;
    return room > 0 ? Math.floor(room / this.view.defaultCharacterWidth) - 2 : null;
  }

  /** How far it can be scrolled sideways. */
  get overflow(): number {
    return this.view.scrollDOM.scrollWidth - this.view.scrollDOM.clientWidth;
  }

  scrollTo(left: number): void {
    if (Math.abs(this.view.scrollDOM.scrollLeft - left) >= 1) this.view.scrollDOM.scrollLeft = left;
  }

  show(text: string, editable: boolean, drawing: Drawing): void {
    const access = editable === this.editable ? [] : [this.access.reconfigure(EditorState.readOnly.of(!editable))];
    this.view.dispatch({
      changes: text === this.text ? [] : replacement(this.text, text),
      effects: [...access, draw.of(drawing)],
      annotations: [fromOutside.of(true), Transaction.addToHistory.of(false)],
    });
    [this.text, this.editable] = [text, editable];
  }

  /** As if the user had typed it, so that it can be undone. */
  replace(text: string): void {
    this.view.dispatch({ changes: replacement(this.text, text) });
    this.view.focus();
  }

  light(lines: number[]): void {
    this.view.dispatch({ effects: light.of(lines) });
  }

  goTo(line: number): void {
    const { from } = this.view.state.doc.line(Math.min(line + 1, this.view.state.doc.lines));
    this.view.focus();
    this.view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { yMargin: 80 }) });
  }

  destroy(): void {
    this.view.destroy();
  }

  private lineAt(clientY: number): number {
    return this.view.state.doc.lineAt(this.view.lineBlockAtHeight(clientY - this.view.documentTop).from).number - 1;
  }

  private onUpdate(update: ViewUpdate, listeners: Listeners): void {
    if (update.transactions.some((transaction) => transaction.annotation(fromOutside))) return;
    if (update.docChanged) listeners.edited((this.text = update.state.doc.toString()));
    if (update.selectionSet || (update.focusChanged && this.view.hasFocus)) {
      const byKey = update.transactions.some(
        (transaction) => transaction.annotation(Transaction.userEvent) === "select",
      );
      listeners.cursorMoved(cursorLine(update.state), byKey ? cursorLine(update.startState) : null);
    }
  }
}
