// The Lua editor, with syntax errors at their lines and a mark on the line of a story's step.
import { isolateHistory } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import { linter, lintGutter } from "@codemirror/lint";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { minimalSetup } from "codemirror";
import { HANDLER_FILE } from "./engine.js";

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--lost)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: tags.number, color: "var(--stall)" },
  { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
]);

/** @type {import("@codemirror/state").StateEffectType<number>} */
const markLine = StateEffect.define();

const markedLine = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, docChanged, state }) {
    const line = effects.find((effect) => effect.is(markLine))?.value ?? (docChanged ? 0 : undefined);
    if (line === undefined) return marks;
    if (line < 1 || line > state.doc.lines) return Decoration.none;
    return Decoration.set(Decoration.line({ class: "marked-line" }).range(state.doc.line(line).from));
  },
  provide: (field) => EditorView.decorations.from(field),
});

/**
 * @param {string} message of the engine
 * @returns {number} the handler's line that it names, or 0
 */
export function lineIn(message) {
  return message.startsWith(`${HANDLER_FILE}:`) ? Number.parseInt(message.slice(HANDLER_FILE.length + 1)) || 0 : 0;
}

export class Editor {
  #view;
  #extensions;

  /**
   * @param {HTMLElement} parent
   * @param {(text: string) => Promise<string>} errorIn gives an empty text if the handler loads
   * @param {() => void} onChange
   */
  constructor(parent, errorIn, onChange) {
    const syntaxErrors = linter(async ({ state: { doc } }) => {
      const message = await errorIn(doc.toString());
      const { from, to } = doc.line(Math.max(1, Math.min(lineIn(message), doc.lines)));
      return message ? [{ from, to, message, severity: "error" }] : [];
    });
    this.#extensions = [
      minimalSetup,
      lineNumbers(),
      lintGutter(),
      syntaxErrors,
      markedLine,
      StreamLanguage.define(lua),
      syntaxHighlighting(colours),
      EditorView.lineWrapping,
      EditorView.darkTheme.of(matchMedia("(prefers-color-scheme: dark)").matches),
      EditorView.contentAttributes.of({ "aria-label": "The handler, in Lua", tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && onChange()),
    ];
    this.#view = new EditorView({ parent, extensions: this.#extensions });
  }

  /**
   * Shows another handler. This is no edit, so Undo cannot bring back the text of the last one.
   * @param {string} doc
   */
  open(doc) {
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  /**
   * This is one edit, which Undo takes back alone. The editor gets the focus, so that Ctrl+Z reaches it.
   * @param {string} insert the whole new text
   */
  replace(insert) {
    const view = this.#view;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, annotations: isolateHistory.of("full") });
    view.focus();
    view.dom.scrollIntoView({ block: "nearest" });
  }

  /**
   * Only the editor scrolls to the line, and not the page.
   * @param {number} line or 0 for none
   */
  mark(line) {
    const view = this.#view;
    view.dispatch({ effects: markLine.of(line) });
    if (line < 1 || line > view.state.doc.lines) return;
    const { top } = view.lineBlockAt(view.state.doc.line(line).from);
    view.scrollDOM.scrollTop = top - view.scrollDOM.clientHeight / 2;
  }
}
