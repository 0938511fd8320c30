import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const underline = (color: string) => ({
  backgroundImage: "none",
  textDecoration: `underline wavy var(${color}) 1px`,
  textDecorationSkipInk: "none",
  textUnderlineOffset: "3px",
});

export const editorTheme = [
  EditorView.theme({
    "&": { fontSize: "var(--text-sm)", maxHeight: "50dvh" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6", overflow: "auto" },
    ".cm-content": { minHeight: "86px", padding: "10px 0", caretColor: "var(--text)" },
    ".cm-line": { padding: "0 12px" },
    ".cm-tooltip": {
      overflow: "hidden",
      maxWidth: "min(480px, 90vw)",
      border: "1px solid var(--line)",
      borderRadius: "var(--radius)",
      background: "var(--surface)",
      boxShadow: "var(--shadow)",
    },
    ".cm-tooltip.cm-tooltip-autocomplete > ul": { maxHeight: "none", fontFamily: "var(--mono)" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "4px 10px" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": {
      background: "var(--accent-soft)",
      color: "var(--accent)",
    },
    ".cm-completionMatchedText": { textDecoration: "none", fontWeight: "700" },
    ".cm-completionDetail": { marginLeft: "1.5em", color: "var(--muted)", fontStyle: "normal" },
    ".cm-diagnostic": { padding: "6px 10px" },
    ".cm-lintRange-error": underline("--bad"),
    ".cm-lintRange-warning": underline("--warn"),
    ".cm-lintRange-info": underline("--muted"),
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.keyword, tags.null, tags.bool], color: "var(--accent)" },
      { tag: tags.string, color: "var(--good)" },
      { tag: tags.number, color: "var(--warn)" },
      { tag: tags.comment, color: "var(--muted)" },
    ]),
  ),
];
