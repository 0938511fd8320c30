//! What each user has spent on the model, by day.

use std::ops::AddAssign;

use crate::backend::{Row, Transaction, cells};
use crate::filter::Filter;
use crate::text::plain;
use crate::{Store, StoreError};

const SUMS: &str = "turns, model_calls, input_tokens, cached_input_tokens, output_tokens, \
     estimated_calls, unpriced_calls, cost";
/// A day's cost stops growing here, so that its sum cannot overflow.
const MOST_COST: u64 = 1 << 61;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spending {
    pub turns: u64,
    pub model_calls: u64,
    pub input_tokens: u64,
    pub cached_input_tokens: u64,
    pub output_tokens: u64,
    /// Calls whose tokens nobody reported.
    pub estimated_calls: u64,
    /// Calls that `cost` leaves out.
    pub unpriced_calls: u64,
    /// In billionths of the prices' currency.
    pub cost: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UsageRecord {
    pub owner: String,
    pub login: String,
    /// Days since 1970, in UTC.
    pub day: i64,
    pub spending: Spending,
}

impl AddAssign for Spending {
    fn add_assign(&mut self, other: Self) {
        self.turns += other.turns;
        self.model_calls += other.model_calls;
        self.input_tokens += other.input_tokens;
        self.cached_input_tokens += other.cached_input_tokens;
        self.output_tokens += other.output_tokens;
        self.estimated_calls += other.estimated_calls;
        self.unpriced_calls += other.unpriced_calls;
        self.cost = self.cost.saturating_add(other.cost);
    }
}

impl Store {
    pub async fn spending(&self, owner: &str, day: i64) -> Result<Spending, StoreError> {
        let select = format!("SELECT {SUMS} FROM daily_usage WHERE owner = $1 AND day = $2");
        let row = self.read().await?.first(&select, cells![owner, day]).await?;
        row.map_or_else(|| Ok(Spending::default()), |mut it| spending(&mut it))
    }

    /// The latest day first. Everybody's, unless an owner or a login is given.
    pub async fn usage(
        &self,
        owner: Option<&str>,
        login: Option<&str>,
        first_day: i64,
        limit: usize,
    ) -> Result<Vec<UsageRecord>, StoreError> {
        let mut filter = Filter::default();
        filter.add("owner =", owner);
        filter.add("login =", login.map(plain));
        filter.add("day >=", Some(first_day));
        let (ending, parameters) = filter.ordered("day DESC, login", limit);
        let select = format!("SELECT owner, login, day, {SUMS} FROM daily_usage {ending}");
        let record = |mut row: Row| {
            let (owner, login, day) = (row.text()?, row.text()?, row.integer()?);
            Ok(UsageRecord { owner, login, day, spending: spending(&mut row)? })
        };
        self.read().await?.query(&select, parameters).await?.into_iter().map(record).collect()
    }
}

pub(crate) async fn add(transaction: &Transaction, record: &UsageRecord) -> Result<(), StoreError> {
    let counts = SUMS.split(", ").filter(|it| *it != "cost");
    let sums = String::from_iter(counts.map(|it| format!("{it} = kept.{it} + excluded.{it}, ")));
    let upsert = format!(
        "INSERT INTO daily_usage AS kept (owner, login, day, {SUMS}) \
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) \
         ON CONFLICT (owner, day) DO UPDATE SET {sums} login = excluded.login, \
         cost = kept.cost + CASE WHEN kept.cost < {MOST_COST} THEN excluded.cost ELSE 0 END"
    );
    let UsageRecord { owner, login, day, spending } = record;
    let parameters = cells![
        owner,
        plain(login),
        *day,
        spending.turns,
        spending.model_calls,
        spending.input_tokens,
        spending.cached_input_tokens,
        spending.output_tokens,
        spending.estimated_calls,
        spending.unpriced_calls,
        spending.cost.min(MOST_COST),
    ];
    transaction.execute(&upsert, parameters).await.map(drop)
}

fn spending(row: &mut Row) -> Result<Spending, StoreError> {
    Ok(Spending {
        turns: row.count()?,
        model_calls: row.count()?,
        input_tokens: row.count()?,
        cached_input_tokens: row.count()?,
        output_tokens: row.count()?,
        estimated_calls: row.count()?,
        unpriced_calls: row.count()?,
        cost: row.count()?,
    })
}
