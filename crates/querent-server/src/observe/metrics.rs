//! This process's counters. No label's value comes from a request, so their number is bounded.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};
use querent_agent::spans::Detail;
use querent_store::Spending;

use super::Activity;
use crate::App;
use crate::identity::Identity;
use crate::limits::in_units;

const SECONDS: [f64; 12] = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 120.0];

type Labels<const N: usize> = [(&'static str, &'static str); N];
type RequestLabels<const N: usize> = [(&'static str, String); N];

pub(super) struct Metrics {
    registry: Registry,
    requests: Family<RequestLabels<3>, Counter>,
    request_seconds: Family<RequestLabels<1>, Histogram>,
    work: Family<Labels<3>, Counter>,
    work_seconds: Family<Labels<1>, Histogram>,
    span_seconds: Family<Labels<2>, Histogram>,
    model_calls: Family<Labels<2>, Counter>,
    tokens: Family<Labels<1>, Counter>,
    cost: Counter<f64, AtomicU64>,
    dropped: Family<Labels<1>, Counter>,
    in_flight: Gauge,
    queued: Gauge,
    unsaved_bytes: Gauge,
}

impl Metrics {
    /// With no prices there is no metric of cost, which would read as zero.
    pub fn new(has_prices: bool) -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        fn times<L: Clone + std::hash::Hash + Eq>() -> Family<L, Histogram> {
            Family::new_with_constructor(|| Histogram::new(SECONDS))
        }
        let mut registry = Registry::with_prefix("querent");
        let all = &mut registry;
        Self {
            requests: add(all, "http_requests", "Requests", Family::default()),
            request_seconds: add(all, "http_request_seconds", "Time to a reply's headers", times()),
            work: add(all, "actions", "Turns, queries and other work", Family::default()),
            work_seconds: add(all, "action_seconds", "Time for that work", times()),
            span_seconds: add(all, "span_seconds", "Time for its parts", times()),
            model_calls: add(all, "model_calls", "Calls to the model", Family::default()),
            tokens: add(all, "tokens", "Tokens; input includes cached_input", Family::default()),
            cost: match has_prices {
                true => add(all, "cost", "Cost, in the prices' currency", Counter::default()),
                false => Counter::default(),
            },
            dropped: add(all, "dropped_records", "Records lost to a bound", Family::default()),
            in_flight: add(all, "turns_in_flight", "Turns that run or wait", Gauge::default()),
            queued: add(all, "turns_queued", "Turns that wait for the model", Gauge::default()),
            unsaved_bytes: add(all, "unsaved_bytes", "Records not yet stored", Gauge::default()),
            registry,
        }
    }

    pub fn dropped(&self, bound: &'static str) -> Counter {
        self.dropped.get_or_create_owned(&[("bound", bound)])
    }

    pub fn count_request(&self, method: &str, route: &str, status: u16, time: Duration) {
        let (method, route) = (("method", method.to_owned()), ("route", route.to_owned()));
        self.requests.get_or_create(&[method, route.clone(), ("status", status.to_string())]).inc();
        self.request_seconds.get_or_create(&[route]).observe(time.as_secs_f64());
    }

    pub fn count_work(&self, who: &Identity, activity: &Activity, spending: &Spending) {
        let (action, protocol) = (("action", activity.action), ("protocol", who.protocol.name()));
        self.work.get_or_create(&[action, protocol, ("outcome", activity.outcome)]).inc();
        self.work_seconds.get_or_create(&[action]).observe(activity.duration.as_secs_f64());
        for span in &activity.spans {
            let kind = match span.detail {
                Detail::Stage => "stage",
                Detail::Tool => "tool",
                Detail::Statement { .. } => "sql",
                Detail::Model(_) => {
                    let labels = [("purpose", span.name), ("outcome", span.outcome)];
                    self.model_calls.get_or_create(&labels).inc();
                    "model"
                }
            };
            let labels = [("kind", kind), ("name", span.name)];
            self.span_seconds.get_or_create(&labels).observe(span.duration.as_secs_f64());
        }
        for (kind, count) in [
            ("input", spending.input_tokens),
            ("cached_input", spending.cached_input_tokens),
            ("output", spending.output_tokens),
        ] {
            self.tokens.get_or_create(&[("kind", kind)]).inc_by(count);
        }
        self.cost.inc_by(in_units(spending.cost));
    }

    pub fn text(&self, app: &App) -> Result<String, std::fmt::Error> {
        self.in_flight.set(app.limits.desk.in_flight() as i64);
        self.queued.set(app.limits.desk.waiting() as i64);
        self.unsaved_bytes.set(app.observer.ledger.waiting_bytes() as i64);
        let mut text = String::new();
        encode(&mut text, &self.registry).map(|()| text)
    }
}
