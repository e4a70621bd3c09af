// Gives a cell JupyterLab's own C++ grammar while it starts with %%kernel or %%program.
// Comment toggling follows the grammar.

import { Compartment, EditorState, Prec } from "@codemirror/state";
import { Decoration, EditorView, lineNumbers, MatchDecorator, ViewPlugin } from "@codemirror/view";
import { EditorExtensionRegistry, IEditorExtensionRegistry, IEditorLanguageRegistry } from "@jupyterlab/codemirror";

const plain = [];
const isKernel = (doc) => /^\s*%%(?:kernel|program)(\s|$)/.test(doc.sliceString(0, 200));

// The grammar takes these for ordinary names.
const QUALIFIERS =
  /\b__(?:(?:kernel|global|local|constant|private|read_only|write_only)|(?:global|device|host|shared|constant|restrict)__)\b/g;

function marking(regexp, className) {
  const matcher = new MatchDecorator({ regexp, decoration: Decoration.mark({ class: className }) });
  return ViewPlugin.define(
    (view) => ({
      marks: matcher.createDeco(view),
      update(change) {
        this.marks = matcher.updateDeco(change, this.marks);
      },
    }),
    { decorations: (plugin) => plugin.marks },
  );
}

const kernelWords = [
  marking(QUALIFIERS, "hl-qualifier"),
  marking(/^\s*%%(?:kernel|program).*/g, "hl-magic"),
  EditorView.baseTheme({
    ".hl-qualifier, .hl-qualifier *": { color: "var(--jp-mirror-editor-keyword-color)", fontWeight: "bold" },
    ".hl-magic, .hl-magic *": { color: "var(--jp-mirror-editor-meta-color)", fontWeight: "normal" },
  }),
];

export default {
  id: "hetero-lab:kernel-cells",
  description: "C++ highlighting and comments in %%kernel and %%program cells.",
  autoStart: true,
  requires: [IEditorExtensionRegistry, IEditorLanguageRegistry],
  async activate(_app, extensions, languages) {
    let kernelMode = [];
    extensions.addExtension({
      name: "hetero-lab:kernel-cells",
      factory: ({ inline, model }) => {
        if (!inline) return null;
        const mode = new Compartment();
        const modeFor = (doc) => (isKernel(doc) ? kernelMode : plain);
        const follow = EditorState.transactionExtender.of((change) => {
          const wanted = modeFor(change.newDoc);
          return wanted === mode.get(change.startState) ? null : { effects: mode.reconfigure(wanted) };
        });
        const doc = EditorState.create({ doc: model.sharedModel.getSource() }).doc;
        return EditorExtensionRegistry.createImmutableExtension([mode.of(modeFor(doc)), follow]);
      },
    });
    const cpp = await languages.getLanguage("text/x-c++src");
    // Findings and pictures speak of lines by number.
    kernelMode = [Prec.highest([cpp.support, kernelWords]), lineNumbers()];
  },
};
