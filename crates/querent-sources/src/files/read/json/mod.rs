//! JSON and JSON Lines, told apart by what they hold. Only a file of one object is read whole.

mod cursor;
mod document;
mod records;

use super::Contents;
use super::text::{self, Text};
use crate::files::draft::{Job, Seen, Unit};
use crate::files::error::{Fault, Outcome};
use crate::files::inputs::{Format, Input};
use cursor::{Cursor, Parsed, Stop};
use records::Records;

const LARGEST_VALUE_BYTES: usize = 1 << 30;

pub(super) fn read(job: &mut Job, input: &Input) -> Outcome<Contents> {
    let mut text = Text::open(job, &input.path)?;
    let mut contents = match parse(job, &mut text, |it| it.peek())? {
        Err(_) => Contents::default(),
        Ok((b'{', _)) if input.format == Format::Json && is_one_value(job, &mut text)? => {
            document::read(job, text.rest())?
        }
        Ok(_) => sequence(job, &mut text, input.format)?,
    };
    text.report(job, &mut contents.notes);
    Ok(contents)
}

/// Reads more until the text is enough. Also returns the bytes that were parsed, but consumes none.
fn parse<T>(
    job: &Job,
    text: &mut Text,
    mut read: impl FnMut(&mut Cursor<'_>) -> Parsed<T>,
) -> Outcome<Parsed<(T, usize)>> {
    loop {
        let mut cursor = Cursor::new(text.rest());
        match read(&mut cursor) {
            Err(Stop::End) if text.rest().len() >= LARGEST_VALUE_BYTES => {
                return Err(Fault::input("it has an object over 1 GB. Write it as JSON Lines"));
            }
            Err(Stop::End) if !text.is_complete => text.read_more(job)?,
            parsed => return Ok(parsed.map(|value| (value, cursor.at))),
        }
    }
}

fn is_one_value(job: &Job, text: &mut Text) -> Outcome<bool> {
    let mut is_whole = false;
    let next = parse(job, text, |it| {
        it.value().and_then(|_| {
            is_whole = true;
            it.peek()
        })
    })?;
    match next {
        Err(Stop::End) if is_whole => Ok(true),
        Err(stop) => Err(fault(text, &stop)),
        Ok(_) => Ok(false),
    }
}

/// Arrays of records, or records one after another. Among those, a bad line is skipped.
fn sequence(job: &mut Job, text: &mut Text, format: Format) -> Outcome<Contents> {
    let (mut records, mut bad_lines, mut first_fault) = (Records::new(job), Seen::default(), None);
    while let Ok((first, bytes)) = parse(job, text, |it| it.peek())? {
        text.consume(bytes);
        let second = parse(job, text, |it| it.take(b'[').and_then(|_| it.peek()))?;
        if first == b'[' && (format == Format::Json || matches!(second, Ok((b'{', _)))) {
            array(job, text, &mut records)?;
            continue;
        }
        let read = |cursor: &mut Cursor<'_>| match first {
            b'{' | b'[' => records.read(cursor),
            _ => Err(Stop::Invalid { at: 0 }),
        };
        match parse(job, text, read)? {
            Ok(((), bytes)) => {
                text.consume(bytes + usize::from(text.rest()[bytes..].starts_with(',')));
                records.commit(job)?;
            }
            Err(stop) => {
                first_fault.get_or_insert_with(|| fault(text, &stop));
                let line = text.rest().lines().next().unwrap_or_default();
                bad_lines.add(line, text.line);
                text.consume(line.len());
            }
        }
    }
    if let Some(fault) = first_fault.filter(|_| bad_lines.count > 2 * records.count()) {
        return Err(fault);
    }
    let mut contents = Contents { drafts: records.finish(job)?, ..Contents::default() };
    contents.notes.doubts.extend(bad_lines.any().then(|| {
        let lines = bad_lines.cite(Unit::Line);
        format!("skipped what is truncated or is not JSON ({lines}). Correct it, or export again")
    }));
    Ok(contents)
}

fn array(job: &mut Job, text: &mut Text, records: &mut Records) -> Outcome {
    text.consume(1);
    loop {
        let item = |cursor: &mut Cursor<'_>| {
            let has_ended = cursor.take(b']')?;
            if !has_ended {
                records.read(cursor)?;
                cursor.after_item(b']')?;
            }
            Ok(has_ended)
        };
        let (has_ended, bytes) = parse(job, text, item)?.map_err(|stop| fault(text, &stop))?;
        text.consume(bytes);
        if has_ended {
            return Ok(());
        }
        records.commit(job)?;
    }
}

fn fault(text: &Text, stop: &Stop) -> Fault {
    match stop {
        Stop::End => Fault::input("it is truncated: the JSON ends too early. Download it again"),
        Stop::TooDeep => Fault::input("it nests more than 100 levels deep. Flatten it"),
        Stop::Invalid { at } => {
            let (before, after) = text.rest().split_at(*at);
            let line = text.line + text::line_ends(before);
            let found: String = after.chars().take(20).collect();
            Fault::Input(format!("line {line} is not valid JSON at {found:?}. Correct it there"))
        }
    }
}
