//! Findings as a compiler would show them, pointing into the query.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use querent_agent::{Finding, Severity};

use super::one_line;

/// `source` is the text that the finding's span points into, and `name` is where it came from.
pub fn render(finding: &Finding, name: &str, source: &str, in_colour: bool) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let (message, name, hint) =
        (one_line(&finding.message), one_line(name), finding.hint.as_deref().map(one_line));
    // The renderer makes the other control characters visible. These are two bytes each, as is ¤.
    let source = source.replace(|it| ('\u{80}'..='\u{9f}').contains(&it), "¤");
    let title = level.primary_title(&message).id(finding.code);
    let mut group = match finding.span.filter(|it| source.get(it.start..it.end).is_some()) {
        Some(span) => title.element(
            Snippet::source(&source)
                .path(&name)
                .annotation(AnnotationKind::Primary.span(span.start..span.end)),
        ),
        None => title.element(Origin::path(&name)),
    };
    if let Some(hint) = &hint {
        group = group.element(Level::HELP.message(hint));
    }
    let renderer = if in_colour { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group]) + "\n\n"
}

pub fn wants_colour(stream: &impl std::io::IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty())
}
