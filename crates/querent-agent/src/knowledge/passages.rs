//! Splits a Markdown document at its headings and paragraphs.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// Some 150 tokens: an embedding model reads that whole, and a small prompt can afford it.
const PASSAGE_CHARACTERS: usize = 600;

pub(super) struct Passage {
    /// Those that it stands under, outermost first.
    pub headings: Vec<String>,
    pub text: String,
    pub line: usize,
}

pub(super) fn split(document: &str) -> Vec<Passage> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let document = &without_comments(document, options);
    let line_ends: Vec<usize> = document.match_indices('\n').map(|it| it.0).collect();
    let mut passages: Vec<Passage> = Vec::new();
    let mut headings: Vec<(HeadingLevel, String)> = Vec::new();
    let (mut depth, mut is_in_heading, mut may_join) = (0, false, false);
    for (event, range) in Parser::new_ext(document, options).into_offset_iter() {
        let is_outermost = depth == 0;
        depth += i32::from(matches!(event, Event::Start(_)));
        depth -= i32::from(matches!(event, Event::End(_)));
        match event {
            Event::Start(Tag::Heading { level, .. }) if is_outermost => {
                headings.retain(|it| it.0 < level);
                headings.push((level, String::new()));
                (is_in_heading, may_join) = (true, false);
            }
            Event::End(TagEnd::Heading(_)) => is_in_heading = false,
            Event::Text(text) | Event::Code(text) if is_in_heading => {
                headings.last_mut().into_iter().for_each(|it| it.1.push_str(&text));
            }
            Event::Start(Tag::MetadataBlock(_)) => {}
            Event::Start(_) if is_outermost => {
                for piece in pieces(document, range) {
                    let text = document[piece.clone()].trim();
                    let has_room = |it: &&mut Passage| {
                        it.text.chars().chain(text.chars()).count() < PASSAGE_CHARACTERS
                    };
                    match passages.last_mut().filter(|it| may_join && has_room(it)) {
                        _ if text.is_empty() => continue,
                        Some(last) => last.text.extend(["\n\n", text]),
                        None => passages.push(Passage {
                            headings: headings.iter().map(|it| it.1.trim().to_owned()).collect(),
                            text: text.to_owned(),
                            line: line_ends.partition_point(|it| *it < piece.start) + 1,
                        }),
                    }
                    may_join = true;
                }
            }
            _ => {}
        }
    }
    passages
}

/// Their line breaks stay, so that every line keeps its number. In code, a comment is text.
fn without_comments(document: &str, options: Options) -> String {
    let (mut kept, mut done) = (String::new(), 0);
    for (event, range) in Parser::new_ext(document, options).into_offset_iter() {
        if !matches!(event, Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_)) {
            continue;
        }
        let mut from = range.start.max(done);
        while let Some(start) = document.get(from..range.end).and_then(|it| it.find("<!--")) {
            let start = from + start;
            let end = document[start..].find("-->").map_or(range.end, |it| start + it + 3);
            kept += &document[done..start];
            kept.extend(document[start..end].matches('\n'));
            (from, done) = (end, end);
        }
    }
    kept + &document[done..]
}

/// Cuts a long block before an item or a row, or else after a sentence, a line or a word.
fn pieces(document: &str, mut block: Range<usize>) -> Vec<Range<usize>> {
    const BREAKS: [(&str, usize); 8] = [
        ("\n- ", 1),
        ("\n* ", 1),
        ("\n|", 1),
        (".\n", 2),
        (". ", 2),
        ("。", '。'.len_utf8()),
        ("\n", 1),
        (" ", 1),
    ];
    let mut pieces = Vec::new();
    while let Some((limit, _)) = document[block.clone()].char_indices().nth(PASSAGE_CHARACTERS) {
        let window = &document[block.start..block.start + limit];
        let cut = BREAKS.iter().find_map(|(mark, kept)| {
            window.rfind(mark).filter(|it| *it > limit / 3).map(|it| it + kept)
        });
        let end = block.start + cut.unwrap_or(limit);
        pieces.push(block.start..end);
        block.start = end;
    }
    pieces.push(block);
    pieces
}
