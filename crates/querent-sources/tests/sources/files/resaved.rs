//! A table gives the same answers however it was saved.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::workbooks::workbook;
use super::{Import, import};

const HEADINGS: [&str; 6] = ["id", "name", "zip", "day", "units", "amount"];

#[derive(Clone, Debug)]
struct Sale {
    name: String,
    zip: u32,
    day: jiff::civil::Date,
    units: Option<i64>,
    cents: i64,
}

#[derive(Clone, Debug)]
struct Saving {
    separator: &'static str,
    line_end: &'static str,
    /// Between thousands, and before the cents.
    marks: (&'static str, &'static str),
    currency: (&'static str, &'static str),
    date: &'static str,
    missing: &'static str,
    quotes_all: bool,
    has_title: bool,
    has_total: bool,
    is_workbook: bool,
}

fn sales() -> impl Strategy<Value = Vec<Sale>> {
    let fields = (
        "Zoë[a-z ,;\"']{0,8}x",
        0..99_999_u32,
        (1990..2030_i16, 1..=12_i8, 1..=28_i8),
        prop::option::of(0..5000_i64),
        -9_999_999..99_999_999_i64,
    );
    let sale = fields.prop_map(|(name, zip, (year, month, day), units, cents)| Sale {
        name,
        zip,
        day: jiff::civil::date(year, month, day),
        units,
        cents,
    });
    prop::collection::vec(sale, 2..30).prop_map(|mut sales| {
        // What a real table of any size has: a day that can be no month, and a count.
        (sales[0].day, sales[0].units) = (jiff::civil::date(2024, 1, 31), Some(1));
        sales
    })
}

fn savings() -> impl Strategy<Value = Saving> {
    use prop::sample::select;
    let choices = (
        select(&[",", ";", "\t", "|"][..]),
        select(&["\n", "\r\n", "\r"][..]),
        select(&[("", "."), (",", "."), ("", ","), (".", ","), ("\u{a0}", ","), ("'", ".")][..]),
        select(&[("", ""), ("$", ""), ("", " €")][..]),
        select(&["%F", "%d/%m/%Y", "%-m/%-d/%y", "%d.%m.%Y", "%-d %b %Y", "%B %-d, %Y"][..]),
        select(&["", "NA", "#N/A", "-"][..]),
        any::<[bool; 4]>(),
    );
    choices.prop_map(|(separator, line_end, marks, currency, date, missing, flags)| {
        let [quotes_all, has_title, has_total, is_workbook] = flags;
        Saving {
            separator,
            line_end,
            marks,
            currency,
            date,
            missing,
            quotes_all,
            has_title,
            has_total,
            is_workbook,
        }
    })
}

impl Saving {
    fn whole(&self, number: i64) -> String {
        querent_sql::words::grouped(number.unsigned_abs()).replace(',', self.marks.0)
    }

    fn money(&self, cents: i64) -> String {
        let (sign, (before, after)) = (if cents < 0 { "-" } else { "" }, self.currency);
        let (whole, mark) = (self.whole(cents / 100), self.marks.1);
        format!("{sign}{before}{whole}{mark}{:02}{after}", cents.abs() % 100)
    }

    fn rows(&self, sales: &[Sale]) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        if self.has_title {
            rows.extend([vec!["Sales, by day".to_owned()], Vec::new()]);
        }
        rows.push(HEADINGS.map(String::from).into());
        rows.extend(sales.iter().zip(1..).map(|(sale, id): (_, i32)| {
            let units = sale.units.map_or(self.missing.into(), |it| self.whole(it));
            let (zip, day) = (format!("{:05}", sale.zip), sale.day.strftime(self.date).to_string());
            vec![id.to_string(), sale.name.clone(), zip, day, units, self.money(sale.cents)]
        }));
        if self.has_total {
            let total = self.money(sales.iter().map(|it| it.cents).sum());
            rows.push(["Total", "", "", "", "", &total].map(String::from).into());
        }
        rows
    }

    async fn import(&self, sales: &[Sale]) -> Import {
        let rows = self.rows(sales);
        if self.is_workbook {
            // The space keeps each cell a string.
            let lines: Vec<String> = rows.iter().map(|row| row.join(" |") + " ").collect();
            return import("t.xlsx", workbook(&[("Sales", &lines.join("\n"))])).await;
        }
        let field = |text: &String| {
            let is_quoted = self.quotes_all || text.contains(self.separator) || text.contains('"');
            if is_quoted { format!("\"{}\"", text.replace('"', "\"\"")) } else { text.clone() }
        };
        let line = |row: &Vec<String>| {
            row.iter().map(field).collect::<Vec<_>>().join(self.separator) + self.line_end
        };
        import("t.csv", rows.iter().map(line).collect::<String>()).await
    }
}

async fn assert_same_answers(sales: &[Sale], saving: &Saving) {
    let import = saving.import(sales).await;
    let schema = "t(id INTEGER, name TEXT, zip TEXT, day DATE, units INTEGER, amount REAL)";
    assert_eq!(import.schema().await, schema);
    let money = |cents: i64| cents as f64 / 100.0;
    let rows = sales.iter().zip(1..).map(|(sale, id): (_, i32)| {
        (id, &sale.name, format!("{:05}", sale.zip), sale.day, sale.units, money(sale.cents))
    });
    assert_eq!(import.rows().await, serde_json::to_string(&Vec::from_iter(rows)).unwrap());
    let total = money(sales.iter().map(|it| it.cents).sum());
    let takings = money(sales.iter().map(|it| it.cents * it.units.unwrap_or(0)).sum());
    let sums = import.query("SELECT SUM(amount), SUM(amount * units) FROM t").await;
    assert_eq!(sums, serde_json::to_string(&[[total, takings]]).unwrap());
    import.has_no_doubts();
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 200,
        ..Default::default()
    })]

    #[test]
    fn a_resaved_table_gives_the_same_answers(sales in sales(), saving in savings()) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(assert_same_answers(&sales, &saving));
    }
}
