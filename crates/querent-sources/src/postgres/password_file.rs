//! `~/.pgpass`: lines of `host:port:database:user:password`, in which `*` matches anything.

use std::fs;
use std::path::PathBuf;

use crate::server::Address;

pub(super) fn look_up(
    named: Option<&str>,
    host: &str,
    port: u16,
    address: &Address,
) -> Option<String> {
    let path = named.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".pgpass")))?;
    // Like libpq, pass over a file that others can read.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&fs::metadata(&path).ok()?) & 0o077 != 0 {
        return None;
    }
    let host = if host.starts_with('/') { "localhost" } else { host };
    let wanted = [host, &port.to_string(), address.database.as_ref()?, address.user.as_ref()?];
    let matches = |fields: &Vec<String>| {
        fields.len() >= 5
            && fields.iter().zip(wanted).all(|(field, it)| field == "*" || field == it)
    };
    let text = fs::read_to_string(path).ok()?;
    let mut entries = text.lines().filter(|line| !line.starts_with('#')).map(fields);
    Some(entries.find(matches)?.swap_remove(4))
}

fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut characters) = (Vec::new(), String::new(), line.chars());
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            other => field.push(other),
        }
    }
    fields.push(field);
    fields
}
