//! Who works at the store, who buys from it, and what they bought and returned.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::{Date, date};
use querent_sql::words;
use rusqlite::{Connection, Result, params};

use super::names::{NOUNS, REFUND_REASONS, TRADES};
use super::{Dice, dollars, insert};

const OPENING_DAY: Date = date(2024, 1, 1);
const DAYS: i64 = 1096;
const CUSTOMERS: i64 = 1200;
/// Each title, with the id of its manager.
const STAFF: [(&str, Option<i64>); 10] = [
    ("Managing Director", None),
    ("Head of Support", Some(1)),
    ("Head of Catalog", Some(1)),
    ("Support Agent", Some(2)),
    ("Support Agent", Some(2)),
    ("Support Agent", Some(2)),
    ("Support Agent", Some(2)),
    ("Support Agent", Some(2)),
    ("Music Buyer", Some(3)),
    ("Accountant", Some(1)),
];

pub(super) fn fill(database: &Connection, dice: &mut Dice, prices: &[i64]) -> Result<()> {
    for (title, manager) in STAFF {
        let home = dice.country();
        let (first, last) = (dice.pick(home.first_names), dice.pick(home.last_names));
        let hired = day(-dice.between(30, 900)).to_string();
        insert(database, "employee", params![first, last, title, manager, hired])?;
    }

    let mut joined = Vec::new();
    for number in 0..CUSTOMERS {
        joined.push(number * (DAYS + 120) / CUSTOMERS - 180);
        add_customer(database, dice, number, day(joined[number as usize]))?;
    }

    for today in 0..DAYS {
        let customers = joined.partition_point(|joined| *joined <= today);
        let season = if day(today).month() >= 11 { 3 } else { 0 };
        let sales = dice.between(3, 9) + today / 250 + season;
        let mut seconds: Vec<i64> =
            (0..sales).map(|_| dice.between(6 * 3600, 24 * 3600 - 1)).collect();
        seconds.sort_unstable();
        for second in seconds {
            let customer = 1 + dice.below(customers) as i64;
            add_invoice(database, dice, prices, customer, (today, second))?;
        }
    }
    Ok(())
}

fn add_customer(database: &Connection, dice: &mut Dice, number: i64, joined: Date) -> Result<i64> {
    let home = dice.country();
    let (first, last) = (dice.pick(home.first_names), dice.pick(home.last_names));
    let company = dice.percent(15).then(|| format!("{} {}", dice.pick(NOUNS), dice.pick(TRADES)));
    let email = format!("{}.{}{}@example.com", words::fold(first), words::fold(last), number + 1);
    let agent = dice.percent(90).then(|| dice.between(4, 8));
    let city = dice.pick(home.cities);
    insert(
        database,
        "customer",
        params![first, last, company, email, city, home.name, agent, joined.to_string()],
    )
}

fn add_invoice(
    database: &Connection,
    dice: &mut Dice,
    prices: &[i64],
    customer: i64,
    (today, second): (i64, i64),
) -> Result<()> {
    // Quantities by track. The multiplier scatters the hits across the catalog.
    let mut lines = BTreeMap::new();
    for _ in 0..=dice.skewed(11) {
        let quantity = if dice.percent(7) { dice.between(2, 4) } else { 1 };
        lines.insert(dice.skewed(prices.len()) * 7919 % prices.len(), quantity);
    }
    let total: i64 = lines.iter().map(|(track, quantity)| prices[*track] * quantity).sum();
    let refund_day = (today + dice.between(1, 14)).min(DAYS - 1);
    let status = match dice.below(100) {
        0..3 => "void",
        3..6 => "refunded",
        6..40 if today > DAYS - 30 => "pending",
        _ => "paid",
    };
    let invoice = insert(
        database,
        "invoice",
        params![customer, moment(today, second), status, dollars(total)],
    )?;
    for (track, quantity) in &lines {
        insert(
            database,
            "invoice_line",
            params![invoice, 1 + *track as i64, dollars(prices[*track]), quantity],
        )?;
    }

    // A paid invoice may have had one of its tracks refunded.
    let refunded = match (status, lines.keys().nth(1)) {
        ("refunded", _) => total,
        ("paid", Some(track)) if dice.percent(3) => prices[*track],
        _ => return Ok(()),
    };
    let reason = dice.percent(80).then(|| dice.pick(REFUND_REASONS));
    insert(
        database,
        "refund",
        params![invoice, moment(refund_day, second), dollars(refunded), reason],
    )
    .map(drop)
}

fn day(since_opening: i64) -> Date {
    OPENING_DAY.saturating_add(since_opening.days())
}

fn moment(since_opening: i64, second: i64) -> String {
    format!(
        "{} {:02}:{:02}:{:02}",
        day(since_opening),
        second / 3600,
        second / 60 % 60,
        second % 60
    )
}
