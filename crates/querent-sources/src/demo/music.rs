//! What the store sells: artists, albums, tracks and playlists.

use std::collections::{BTreeSet, HashSet};

use rusqlite::{Connection, Result, params};

use super::names::{ADJECTIVES, GENRES, NOUNS, PLAYLISTS};
use super::{Dice, dollars, insert};

const ARTISTS: usize = 180;

/// Returns each track's price in cents.
pub(super) fn fill(database: &Connection, dice: &mut Dice) -> Result<Vec<i64>> {
    let mut genres = 0;
    for genre in GENRES.split(", ") {
        genres = insert(database, "genre", params![genre])? as usize;
    }

    let mut prices = Vec::new();
    let mut names = HashSet::new();
    while names.len() < ARTISTS {
        let home = dice.country();
        let name = match dice.below(3) {
            0 => dice.person(home),
            1 => format!("The {} {}s", dice.pick(ADJECTIVES), dice.pick(NOUNS)),
            _ => format!("{} {}", dice.pick(ADJECTIVES), dice.pick(NOUNS)),
        };
        if !names.insert(name.clone()) {
            continue;
        }
        let artist =
            insert(database, "artist", params![name, dice.percent(92).then_some(home.name)])?;
        let (genre, writer) = (1 + dice.skewed(genres) as i64, dice.person(home));
        // Some artists have no album yet.
        for _ in 0..dice.below(5) {
            let album =
                insert(database, "album", params![artist, dice.title(), dice.between(1975, 2023)])?;
            for _ in 0..dice.between(6, 13) {
                let seconds =
                    dice.between(110, 340) + i64::from(dice.percent(4)) * dice.between(200, 500);
                let price = if seconds > 420 { 199 } else { [99, 99, 129][dice.below(3)] };
                let composer = dice.percent(78).then_some(&writer);
                insert(
                    database,
                    "track",
                    params![album, genre, dice.title(), composer, seconds, dollars(price)],
                )?;
                prices.push(price);
            }
        }
    }

    for name in PLAYLISTS.split(", ") {
        let playlist = insert(database, "playlist", params![name])?;
        let tracks: BTreeSet<usize> =
            (0..dice.between(40, 400)).map(|_| dice.below(prices.len())).collect();
        for track in tracks {
            let mut statement =
                database.prepare_cached("INSERT INTO playlist_track VALUES (?, ?)")?;
            statement.execute([playlist, 1 + track as i64])?;
        }
    }
    Ok(prices)
}
