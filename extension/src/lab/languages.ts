/** File types and highlighting for CUDA and HIP, in files and in %%port cells. */
import { LanguageSupport } from "@codemirror/language";
import { Compartment, EditorState, Prec, StateField } from "@codemirror/state";
import type { Extension, Range } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import type { DecorationSet } from "@codemirror/view";
import { EditorExtensionRegistry } from "@jupyterlab/codemirror";
import type { IEditorExtensionRegistry, IEditorLanguageRegistry } from "@jupyterlab/codemirror";
import type { DocumentRegistry } from "@jupyterlab/docregistry";
import { END, HEADING } from "../model/cellEdits";
import { counted, label } from "../model/wording";
import { gpuLanguage } from "../view/language";
import { icon } from "./icon";

const FILE_TYPES = [
  { name: "cuda", displayName: "CUDA", extension: "cu", mime: "text/x-cuda" },
  { name: "cuda-header", displayName: "CUDA header", extension: "cuh", mime: "text/x-cuda-header" },
  { name: "hip", displayName: "HIP", extension: "hip", mime: "text/x-hip" },
];

export function addLanguages(
  documents: DocumentRegistry,
  languages: IEditorLanguageRegistry,
  extensions: IEditorExtensionRegistry,
): void {
  for (const { name, displayName, extension, mime } of FILE_TYPES) {
    documents.addFileType({ name, displayName, extensions: [`.${extension}`], mimeTypes: [mime], icon });
    languages.addLanguage({
      name: displayName,
      mime,
      extensions: [extension],
      support: new LanguageSupport(gpuLanguage),
    });
  }
  extensions.addExtension({
    name: "porting-kit:cells",
    factory: ({ inline, model }) =>
      inline ? EditorExtensionRegistry.createImmutableExtension(inPortCells(model.sharedModel.getSource())) : null,
  });
}

const isPortCell = (text: string) =>
  /^\s*%%(port|cu|cuda|cuda_group_save|writefile\s+\S+\.(cu|cuh|hip|sycl\.cpp))(\s|$)/.test(text);

/** An editor's first language wins, so this goes ahead of the kernel's without replacing it. */
function inPortCells(text: string): Extension {
  const compartment = new Compartment();
  const features = [Prec.highest(gpuLanguage), foldedEdits];
  return [
    compartment.of(isPortCell(text) ? features : []),
    EditorState.transactionExtender.of(({ newDoc, startState }) => {
      const wanted = isPortCell(newDoc.sliceString(0, 200));
      return wanted === (compartment.get(startState) === features)
        ? null
        : { effects: compartment.reconfigure(wanted ? features : []) };
    }),
  ];
}

class Summary extends WidgetType {
  constructor(private readonly text: string) {
    super();
  }

  override eq(other: Summary): boolean {
    return this.text === other.text;
  }

  toDOM(view: EditorView): HTMLElement {
    const summary = Object.assign(document.createElement("span"), {
      className: "pkw-cell-edits",
      textContent: this.text,
    });
    summary.onclick = () => {
      view.dispatch({ selection: { anchor: view.posAtDOM(summary) } });
      view.focus();
    };
    return summary;
  }
}

/** Each block of edits is one line until the cursor is in it, so that typing in a pane does not move the page. */
function foldEdits({ doc, selection }: EditorState): DecorationSet {
  const folds: Range<Decoration>[] = [];
  for (let number = 1; number <= doc.lines; number++) {
    const { from, text } = doc.line(number);
    const [, dialect, header] = HEADING.exec(text) ?? [];
    if (!dialect) continue;
    let places = 0;
    for (; number < doc.lines && /^\/\/(?!%% )/.test(doc.line(number + 1).text); number++) {
      places += Number(doc.line(number + 1).text.startsWith("//@@"));
    }
    // Below a block with no end, a comment reads as one of its lines, and must not vanish as it is typed.
    if (number === doc.lines || doc.line(number + 1).text.trimEnd() !== END) continue;
    const { to } = doc.line(++number);
    const widget = new Summary(
      `✎ Your edits to the ${label(dialect)} port${header ? ` of ${header}` : ""}: ${counted(places, "place")}`,
    );
    if (!selection.ranges.some(({ head }) => from <= head && head <= to))
      folds.push(Decoration.replace({ widget }).range(from, to));
  }
  return Decoration.set(folds);
}

const foldedEdits = StateField.define<DecorationSet>({
  create: foldEdits,
  update: (folds, { docChanged, selection, state }) => (docChanged || selection ? foldEdits(state) : folds),
  provide: (field) => EditorView.decorations.from(field),
});
