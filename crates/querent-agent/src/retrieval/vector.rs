//! Embeddings at a byte a dimension, and the texts that they are made from.

use std::collections::HashSet;

use querent_sql::words;
use sha2::{Digest, Sha256};

/// No embedding model in use reads much further.
const TEXT_CHARACTERS: usize = 2000;

pub(super) struct Vector {
    parts: Box<[i8]>,
    length: f32,
}

impl Vector {
    /// Only the direction matters, so the scale need not be kept.
    pub fn of(exact: &[f32]) -> Self {
        let largest = exact.iter().fold(f32::MIN_POSITIVE, |largest, it| largest.max(it.abs()));
        Self::new(exact.iter().map(|it| (it / largest * 127.0).round() as i8).collect())
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::new(bytes.iter().map(|it| it.cast_signed()).collect())
    }

    fn new(parts: Box<[i8]>) -> Self {
        Self { length: (dot(&parts, &parts) as f32).sqrt().max(1.0), parts }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.parts.iter().map(|it| it.cast_unsigned()).collect()
    }

    /// Absent for vectors of different models.
    pub fn cosine(&self, other: &Self) -> Option<f32> {
        (self.parts.len() == other.parts.len())
            .then(|| dot(&self.parts, &other.parts) as f32 / (self.length * other.length))
    }
}

fn dot(one: &[i8], other: &[i8]) -> i32 {
    one.iter().zip(other).fold(0, |sum, (a, b)| sum.wrapping_add(i32::from(*a) * i32::from(*b)))
}

/// What a text describes. Vectors are made in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Topic {
    Note,
    Table,
    Column,
}

impl Topic {
    pub const ALL: [Self; 3] = [Self::Note, Self::Table, Self::Column];

    fn letter(self) -> char {
        match self {
            Self::Note => 'n',
            Self::Table => 't',
            Self::Column => 'c',
        }
    }
}

/// A text's hash, by which its vector is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub topic: Topic,
    hash: u64,
}

impl Key {
    pub fn parse(stored: &str) -> Option<Self> {
        let topic = Topic::ALL.into_iter().find(|it| stored.starts_with(it.letter()))?;
        Some(Self { topic, hash: u64::from_str_radix(&stored[1..], 16).ok()? })
    }

    pub fn stored(self) -> String {
        format!("{}{:016x}", self.topic.letter(), self.hash)
    }
}

/// The texts that an index wants vectors for.
#[derive(Default)]
pub(super) struct Texts {
    pub all: Vec<(Key, String)>,
    /// The same for the same texts in the same order.
    pub fingerprint: u64,
    keys: HashSet<Key>,
}

impl Texts {
    pub fn add(&mut self, topic: Topic, text: &str) -> Key {
        let text = words::shortened(text, TEXT_CHARACTERS);
        let hash = Sha256::digest(&text)[..8].iter().fold(0, |all, it| all << 8 | u64::from(*it));
        let key = Key { topic, hash };
        if self.keys.insert(key) {
            self.all.push((key, text));
            self.fingerprint = self.fingerprint.rotate_left(1).wrapping_add(hash);
        }
        key
    }

    pub fn has(&self, key: &Key) -> bool {
        self.keys.contains(key)
    }
}
