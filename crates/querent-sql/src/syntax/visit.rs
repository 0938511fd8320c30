//! The one way to walk a syntax tree.
//!
//! sqlparser's walk is compiled anew for each type of visitor, and each copy covers its whole
//! grammar. Here it only ever sees one type, which costs a dynamic call for each hook.

use std::ops::ControlFlow;

use sqlparser::ast::{
    Expr, GroupByExpr, Ident, ObjectName, OrderBy, OrderByExpr, Query, Select, Statement,
    TableFactor, ValueWithSpan, Visit, VisitMut, Visitor, VisitorMut,
};

pub(crate) fn walk<V: Visitor>(node: &impl Visit, visitor: &mut V) -> ControlFlow<V::Break> {
    let mut relay = Relay { visitor, reason: None::<V::Break> };
    let erased: &mut dyn Visitor<Break = ()> = &mut relay;
    let _ = Visit::visit(node, &mut Relay { visitor: erased, reason: None::<()> });
    relay.reason.map_or(ControlFlow::Continue(()), ControlFlow::Break)
}

pub(crate) fn walk_mut<V: VisitorMut>(
    node: &mut impl VisitMut,
    visitor: &mut V,
) -> ControlFlow<V::Break> {
    let mut relay = Relay { visitor, reason: None::<V::Break> };
    let erased: &mut dyn VisitorMut<Break = ()> = &mut relay;
    let _ = VisitMut::visit(node, &mut Relay { visitor: erased, reason: None::<()> });
    relay.reason.map_or(ControlFlow::Continue(()), ControlFlow::Break)
}

/// Each expression before its parts, in subqueries too.
pub(crate) fn expressions<B>(
    node: &impl Visit,
    each: impl FnMut(&Expr) -> ControlFlow<B>,
) -> ControlFlow<B> {
    walk(node, &mut Expressions(each))
}

/// Each expression after its parts, so what is put in its place is not visited.
pub(crate) fn expressions_mut(node: &mut impl VisitMut, each: impl FnMut(&mut Expr)) {
    let _ = walk_mut(node, &mut Expressions(each));
}

struct Expressions<F>(F);

impl<B, F: FnMut(&Expr) -> ControlFlow<B>> Visitor for Expressions<F> {
    type Break = B;

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<B> {
        self.0(expr)
    }
}

impl<F: FnMut(&mut Expr)> VisitorMut for Expressions<F> {
    type Break = ();

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<()> {
        self.0(expr);
        ControlFlow::Continue(())
    }
}

/// Passes each hook on, and keeps what the visitor broke with, so that the walk need not know its
/// type.
struct Relay<'a, V: ?Sized, B> {
    visitor: &'a mut V,
    reason: Option<B>,
}

macro_rules! relay {
    ($node:ty, $($hook:ident),+) => {$(
        fn $hook(&mut self, node: $node) -> ControlFlow<()> {
            self.visitor.$hook(node).map_break(|reason| self.reason = Some(reason))
        }
    )+};
}

macro_rules! relay_every_hook {
    ($($mutable:tt)?) => {
        relay!(&$($mutable)? Expr, pre_visit_expr, post_visit_expr);
        relay!(&$($mutable)? GroupByExpr, pre_visit_group_by, post_visit_group_by);
        relay!(&$($mutable)? Ident, pre_visit_ident, post_visit_ident);
        relay!(&$($mutable)? ObjectName, pre_visit_relation, post_visit_relation);
        relay!(&$($mutable)? OrderBy, pre_visit_order_by, post_visit_order_by);
        relay!(&$($mutable)? OrderByExpr, pre_visit_order_by_expr, post_visit_order_by_expr);
        relay!(&$($mutable)? Query, pre_visit_query, post_visit_query);
        relay!(&$($mutable)? Select, pre_visit_select, post_visit_select);
        relay!(&$($mutable)? Statement, pre_visit_statement, post_visit_statement);
        relay!(&$($mutable)? TableFactor, pre_visit_table_factor, post_visit_table_factor);
        relay!(&$($mutable)? ValueWithSpan, pre_visit_value, post_visit_value);
    };
}

// A hook that a later sqlparser adds would otherwise never reach the guard or a policy.
#[warn(clippy::missing_trait_methods)]
impl<V: Visitor<Break = B> + ?Sized, B> Visitor for Relay<'_, V, B> {
    type Break = ();

    relay_every_hook!();
}

#[warn(clippy::missing_trait_methods)]
impl<V: VisitorMut<Break = B> + ?Sized, B> VisitorMut for Relay<'_, V, B> {
    type Break = ();

    relay_every_hook!(mut);
}
