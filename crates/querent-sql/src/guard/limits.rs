//! Bounds on size and depth.
//!
//! The parser builds `a + b + c …` and `… UNION … UNION …` in a loop, so its recursion limit does
//! not bound the tree, which is then cloned, printed and dropped by recursion.

use std::ops::ControlFlow;

use sqlparser::ast::{Expr, Query, SetExpr, TableFactor, Visitor};
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::refusal::{Refusal, RefusalKind};
use super::tokens::{closes_group, is_one_of, is_string, opens_group, token_before};
use crate::syntax::visit;

const MAX_BYTES: usize = 100_000;

/// Of parentheses, brackets, braces and CASE.
const MAX_NESTING: usize = 32;

/// Of the parser's own calls, which come about two to each level of nesting.
pub(super) const MAX_RECURSION: usize = 100;

/// Of operators along one path, as estimated from the tokens before there is a tree.
const MAX_OPERATORS: usize = 2_000;

/// A type such as `int[][]` nests where no visitor can count it, so each further dimension counts
/// as this many operators.
const DIMENSION_OPERATORS: usize = 50;

/// Of the tree, where an expression counts 1 and larger nodes count by the stack they take.
const MAX_DEPTH: usize = 200;
const SET_OPERATION_DEPTH: usize = 2;
const TABLE_DEPTH: usize = 2;
const QUERY_DEPTH: usize = 8;

/// These chain whole queries or tables, so a comma does not end their chain.
const QUERY_OPERATORS: &str = "union intersect except minus join straight_join apply pivot unpivot
    match_recognize";

const WORD_OPERATORS: &str = "and or xor not is in like ilike rlike regexp glob match similar
    between div mod at collate isnull notnull member overlaps operator array";

pub(super) fn check_size(sql: &str) -> Result<(), Refusal> {
    if sql.len() <= MAX_BYTES {
        return Ok(());
    }
    let message = format!("the SQL is {} bytes long, and the limit is {MAX_BYTES}", sql.len());
    Err(Refusal::new(RefusalKind::TooLarge, message, "shorten the query"))
}

/// What has been counted inside one pair of parentheses.
#[derive(Default)]
struct Group {
    query_operators: usize,
    /// Since the last comma.
    operators: usize,
    deepest_child: usize,
    /// Before the last comma.
    deepest_item: usize,
}

impl Group {
    fn item_depth(&self) -> usize {
        self.deepest_item.max(self.operators + self.deepest_child)
    }

    fn depth(&self) -> usize {
        self.query_operators + self.item_depth()
    }

    fn close(&mut self, outer: Self) {
        let depth = self.depth();
        *self = outer;
        self.operators += 1;
        self.deepest_child = self.deepest_child.max(depth);
    }
}

/// An estimate of the depth of the tree that these tokens will make, which errs on the high side.
pub(super) fn estimate_depth(sql: &str, tokens: &[TokenWithSpan]) -> Result<usize, Refusal> {
    let mut enclosing = Vec::new();
    let mut group = Group::default();
    let mut open_cases = 0_usize;
    for (index, TokenWithSpan { token, span }) in tokens.iter().enumerate() {
        if *token == Token::LBracket && *token_before(tokens, index) == Token::RBracket {
            group.operators += DIMENSION_OPERATORS;
        }
        match token {
            _ if is_one_of(token, "case") => open_cases += 1,
            _ if is_one_of(token, "end") => open_cases = open_cases.saturating_sub(1),
            _ if opens_group(token) => enclosing.push(std::mem::take(&mut group)),
            _ if closes_group(token) => group.close(enclosing.pop().unwrap_or_default()),
            Token::Comma => {
                group.deepest_item = group.item_depth();
                (group.operators, group.deepest_child) = (0, 0);
            }
            _ if is_one_of(token, QUERY_OPERATORS) => group.query_operators += 1,
            Token::Word(_) => group.operators += usize::from(is_one_of(token, WORD_OPERATORS)),
            Token::Number(..) | Token::Period => {}
            _ => group.operators += usize::from(!is_string(token)),
        }
        if enclosing.len() + open_cases > MAX_NESTING {
            return Err(too_nested().at(sql, *span));
        }
    }
    while let Some(outer) = enclosing.pop() {
        group.close(outer);
    }
    if group.depth() > MAX_OPERATORS { Err(too_deep()) } else { Ok(group.depth()) }
}

pub(super) fn check_depth(tree: &Query) -> Result<(), Refusal> {
    visit::walk(tree, &mut Depth(0)).continue_value().ok_or_else(too_deep)
}

struct Depth(usize);

impl Depth {
    fn enter(&mut self, levels: usize) -> ControlFlow<()> {
        self.0 += levels;
        if self.0 > MAX_DEPTH { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn leave(&mut self, levels: usize) -> ControlFlow<()> {
        self.0 -= levels;
        ControlFlow::Continue(())
    }
}

impl Visitor for Depth {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        self.enter(query_depth(query))
    }

    fn post_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        self.leave(query_depth(query))
    }

    fn pre_visit_table_factor(&mut self, _: &TableFactor) -> ControlFlow<()> {
        self.enter(TABLE_DEPTH)
    }

    fn post_visit_table_factor(&mut self, _: &TableFactor) -> ControlFlow<()> {
        self.leave(TABLE_DEPTH)
    }

    fn pre_visit_expr(&mut self, _: &Expr) -> ControlFlow<()> {
        self.enter(1)
    }

    fn post_visit_expr(&mut self, _: &Expr) -> ControlFlow<()> {
        self.leave(1)
    }
}

fn query_depth(query: &Query) -> usize {
    let mut deepest = 0;
    let mut pending = vec![(&*query.body, 0)];
    while let Some((body, depth)) = pending.pop() {
        deepest = deepest.max(depth);
        if let SetExpr::SetOperation { left, right, .. } = body {
            pending.extend([(&**left, depth + 1), (&**right, depth + 1)]);
        }
    }
    QUERY_DEPTH + deepest * SET_OPERATION_DEPTH
}

pub(super) fn too_nested() -> Refusal {
    let message = format!("the query nests too deeply: the limit is {MAX_NESTING} levels");
    Refusal::new(RefusalKind::TooLarge, message, "move its inner parts into a WITH clause")
}

fn too_deep() -> Refusal {
    let message = "the query chains too many operators, joins or subqueries";
    let hint =
        "use IN (…) for a long run of ORs, VALUES for one of UNIONs, and WITH for subqueries";
    Refusal::new(RefusalKind::TooLarge, message, hint)
}
